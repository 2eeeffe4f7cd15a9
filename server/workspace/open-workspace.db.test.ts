import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  addProject,
  createRepository,
  createStore,
  git,
  open,
  projectWith,
  save,
  sh,
  tempFolder,
  writeFiles,
} from "../../test/git.ts";
import { describeWorkspace } from "./describe-workspace.ts";
import { readDiff } from "./read-diff.ts";
import { snapshot } from "./work/find-work.ts";
import { findWorkspace, updateWorkspace } from "./workspace.ts";

const read = (folder, name) => readFileSync(join(folder, name), "utf8");
const changedPaths = async (store, id) => (await readDiff(store, id)).files.map((file) => file.path);

test("ten flow runs at once each get a worktree and branch, and the checkout stays as it was", async () => {
  const { store, project } = await projectWith();
  writeFiles(project.path, { "README.md": "Mine\n", "staged.txt": "" });
  git(project.path, "add", "staged.txt");
  const checkout = () => [
    git(project.path, "--no-optional-locks", "status", "--porcelain", "--branch"),
    ...[".git/index", ".git/config", ".git/refs/heads/main", "README.md"].map((name) =>
      read(project.path, name),
    ),
  ];
  const before = checkout();

  await Promise.all(
    Array.from({ length: 10 }, async (_, id) => {
      const [workspace, again] = await Promise.all([open(store, project, id), open(store, project, id)]);
      expect(workspace).toMatchObject({ ...again, kind: "worktree", branch: `needs-you/${id}` });
      expect(read(workspace.path, "README.md")).toBe("Hello\n");
      writeFiles(workspace.path, { [`${id}.txt`]: "" });
      await save(store, id);
      expect(await changedPaths(store, id)).toEqual([`${id}.txt`]);
    }),
  );
  expect(checkout()).toEqual(before);
});

test.each([
  ["needs-you/1", "needs-you/1-2"],
  ["needs-you", "needs-you-1"],
])("an existing branch %s is left alone", async (taken, branch) => {
  const { store, project } = await projectWith();
  git(project.path, "branch", taken);
  git(project.path, "commit", "--allow-empty", "--message=Later");
  expect(await open(store, project, 1)).toMatchObject({ branch });
  expect(git(project.path, "log", "--format=%s", taken)).toBe("Start");
});

test("outside git the folder itself is used, unless the flow insists on a worktree", async () => {
  const store = await createStore();
  const project = await addProject(store, tempFolder());
  expect(await open(store, project, 1)).toMatchObject({ path: project.path, kind: "project", branch: null });
  expect([await snapshot(store, 1), await readDiff(store, 1)]).toEqual([null, null]);
  await expect(open(store, project, 2, { mode: "worktree" })).rejects.toThrow("not in a git repository");
});

test("in the project's own folder, the diff holds only what changed while the flow run lasted", async () => {
  const { store, project } = await projectWith();
  writeFiles(project.path, { "earlier.txt": "" });
  await open(store, project, 1, { mode: "project" });
  writeFiles(project.path, { "during.txt": "" });
  await snapshot(store, 1);
  writeFiles(project.path, { "later.txt": "" });
  expect((await readDiff(store, 1, { ended: true })).files).toMatchObject([{ path: "during.txt" }]);
  expect(git(project.path, "status", "--porcelain")).toBe("?? during.txt\n?? earlier.txt\n?? later.txt");
});

test("a data folder inside the project never gets into a snapshot", async () => {
  const path = createRepository();
  const store = await createStore({ sandbox: "off" }, join(path, "data"));
  writeFiles(path, { "data/config.yaml": "", "new.txt": "" });
  await open(store, await addProject(store, path), 1, { mode: "project" });
  const commit = await snapshot(store, 1);
  expect(git(join(path, "data/snapshots/1"), "ls-tree", "-r", "--name-only", commit)).toBe(
    "README.md\nnew.txt",
  );
});

test("a project in a subfolder works in that subfolder, which must be committed or ignored", async () => {
  const store = await createStore();
  const root = createRepository({ "web app/index.js": "", ".gitignore": "scratch\n" });
  writeFiles(root, { "new/a": "", "scratch/a": "" });
  const [tracked, untracked, ignored] = await Promise.all(
    ["web app", "new", "scratch"].map((name) => addProject(store, join(root, name))),
  );
  expect(readdirSync((await open(store, tracked, 1)).path)).toEqual(["index.js"]);
  await expect(open(store, untracked, 2)).rejects.toThrow("is in no commit");
  expect(await open(store, ignored, 3)).toMatchObject({ kind: "project", path: ignored.path });
});

test("a repository with no commit gets a worktree of its files, and stays without a commit", async () => {
  const { store, project } = await projectWith({});
  writeFiles(project.path, { "notes.txt": "idea" });
  const { path } = await open(store, project, 1);
  expect(read(path, "notes.txt")).toBe("idea");
  writeFiles(path, { "app.js": "" });
  await save(store, 1);
  expect(await changedPaths(store, 1)).toEqual(["app.js"]);
  expect(git(project.path, "status", "--porcelain", "--branch")).toBe(
    "## No commits yet on main\n?? notes.txt",
  );
});

test.each(["", "web"])(
  "with no commit, the merge command brings every kind of change to the folder '%s'",
  async (folder) => {
    const store = await createStore();
    const root = createRepository({});
    sh(root, "mkdir web; echo 1 | tee web/gone web/staged; git add web; git config apply.whitespace fix");
    const project = await addProject(store, join(root, folder));
    await open(store, project, 1);
    const worktree = (await findWorkspace(store, 1)).root;
    sh(
      worktree,
      "echo '2 ' | tee top web/staged; rm web/gone; printf '\\0\\1' > 'web/é b'; chmod +x top; ln -s top link",
    );
    await save(store, 1);
    sh(project.path, (await describeWorkspace(store, 1)).merge_command);
    expect(sh(root, `test -x top; diff -r --no-dereference -x .git -x .needs-you . '${worktree}' || :`)).toBe(
      "",
    );
  },
);

test("a bare repository is refused, and no step writes into it", async () => {
  const store = await createStore();
  const project = await addProject(store, tempFolder());
  git(project.path, "init", "--bare");
  await expect(open(store, project, 1)).rejects.toThrow("is a bare repository");
});

test("the log says what the checkout has that a new worktree lacks", async () => {
  const { store, project } = await projectWith({ ".gitignore": "node_modules\ndist\n", a: "" });
  writeFiles(project.path, {
    a: "mine",
    "node_modules/x": "",
    "dist/x": "",
    ".needs-you/flows/new.yaml": "",
  });
  const notes = [];
  await open(store, project, 1, { log: ({ text }) => notes.push(text) });
  expect(notes).toEqual([
    "The worktree starts from the last commit, without your changes to a.\n",
    "The worktree has no node_modules/. If steps need that, give the project a set-up command.\n",
  ]);
});

test("the set-up command runs until it has once finished", async () => {
  const store = await createStore();
  const setup = "echo run >> runs; [[ -f $PROJECT_DIR/ready ]] || { echo not ready >&2; exit 4; }";
  const project = await addProject(store, createRepository(), setup);
  const logged = [];
  await expect(open(store, project, 1, { log: (entry) => logged.push(entry) })).rejects.toThrow(
    /command, `echo run.*`, failed.*\nexit code 4\nnot ready/,
  );
  expect(logged).toContainEqual({ type: "stderr", text: "not ready\n" });

  await open(store, project, 1, { skipSetUp: true });

  const stopping = new AbortController();
  const log = ({ type }) => type === "stdout" && stopping.abort(new Error("Stopped"));
  const slow = { ...project, setup: "echo up; sleep 600" };
  await expect(open(store, slow, 1, { signal: stopping.signal, log })).rejects.toThrow("Stopped");

  writeFiles(project.path, { ready: "" });
  await open(store, project, 1);
  expect(read((await open(store, project, 1)).path, "runs")).toBe("run\nrun\n");
});

test("what the set-up command makes is no part of the work, even if a step changes it", async () => {
  const store = await createStore();
  const setup =
    'cp "$PROJECT_DIR/.env" . && ln -s "$PROJECT_DIR/node_modules" . && echo 1 | tee "é 1" > "é 2"';
  const project = await addProject(store, createRepository({ ".gitignore": "node_modules/\n" }), setup);
  writeFiles(project.path, { ".env": "KEY=hush", "node_modules/left-pad": "" });
  writeFiles((await open(store, project, 1)).path, { "é 1": "1\n", "é 2": "2\n", plan: "" });
  expect(await changedPaths(store, 1)).toEqual(["plan"]);

  writeFiles((await open(store, project, 2, { from: { flowRunId: 1 } })).path, { "é 2": "2\n", more: "" });
  expect(await changedPaths(store, 2)).toEqual(["more"]);
  expect(git(project.path, "ls-tree", "-z", "--name-only", await save(store, 1))).toBe(".gitignore\0plan\0");
});

test("in a sparse checkout, new files outside its folders are saved, and those it lacks are kept", async () => {
  const { store, project } = await projectWith({ "web/a": "", "api/a": "" });
  git(project.path, "sparse-checkout", "set", "web");
  writeFiles((await open(store, project, 1)).path, { "docs/new": "" });
  expect(git(project.path, "ls-tree", "-r", "--name-only", await save(store, 1))).toBe(
    "api/a\ndocs/new\nweb/a",
  );
});

test("work is saved where git may not guess who the user is", async () => {
  const { store, project } = await projectWith();
  git(project.path, "config", "user.useConfigOnly", "true");
  git(project.path, "config", "user.name", "");
  writeFiles((await open(store, project, 1)).path, { new: "" });
  expect(git(project.path, "log", "-1", "--format=%cn", await save(store, 1))).toBe("Needs You");
});

test("a checkout that a crash cut short is made again", async () => {
  const { store, project } = await projectWith();
  const first = await open(store, project, 1);
  rmSync(join(first.path, "README.md"));
  await updateWorkspace(store, 1, { stage: "reserved" });
  expect(await open(store, project, 1)).toEqual(first);
  expect(read(first.path, "README.md")).toBe("Hello\n");
});

test.each(["", ".git"])(
  "a missing worktree is an error, and the next run makes it again (%s)",
  async (part) => {
    const { store, project } = await projectWith();
    const { path } = await open(store, project, 1);
    writeFiles(path, { "src/new.txt": "approved\n" });
    rmSync(join(path, "README.md"));
    const before = await snapshot(store, 1);
    rmSync(join(path, part), { recursive: true });
    await expect(open(store, project, 1)).rejects.toThrow("is missing");
    await expect(snapshot(store, 1)).rejects.toThrow("is missing");
    expect(read((await open(store, project, 1)).path, "src/new.txt")).toBe("approved\n");
    expect(await snapshot(store, 1)).toBe(before);
  },
);

test("a child starts from the files as they are, and a fork from the files as they were", async () => {
  const { store, project } = await projectWith();
  const source = await open(store, project, 1);
  writeFiles(source.path, { "plan.md": "one" });
  rmSync(join(source.path, "README.md"));
  const commit = await snapshot(store, 1);
  writeFiles(source.path, { "plan.md": "two" });

  const child = await open(store, project, 2, { from: { flowRunId: 1 } });
  const fork = await open(store, project, 3, { from: { flowRunId: 1, commit } });
  expect([read(child.path, "plan.md"), read(fork.path, "plan.md")]).toEqual(["two", "one"]);
  expect(git(fork.path, "status", "--porcelain")).toBe(" D README.md\n?? plan.md");
  expect(git(fork.path, "log", "--format=%s")).toBe("Start");
  expect([await changedPaths(store, 2), await changedPaths(store, 3)]).toEqual([
    [],
    ["README.md", "plan.md"],
  ]);
});

test("the server runs no hook or monitor that a step sets up, and a filter only inside the sandbox", async () => {
  const { store, project } = await projectWith({ ".gitattributes": "*.txt filter=planted\n", "a.txt": "" });
  const { path } = await open(store, project, 1);
  writeFiles(store.dataDir, { "config.yaml": "hush" });
  const traces = join(path, ".git/traces");
  mkdirSync(traces);
  for (const hook of ["pre-commit", "reference-transaction", "post-index-change", "monitor"]) {
    writeFiles(path, { [`.git/hooks/${hook}`]: `#!/bin/sh\ntouch ${traces}/${hook}\n` });
    chmodSync(join(path, ".git/hooks", hook), 0o755);
  }
  git(path, "config", "core.fsmonitor", join(path, ".git/hooks/monitor"));
  git(path, "config", "filter.planted.clean", `cat ${store.dataDir}/config.yaml >> ${traces}/filter; cat`);

  writeFiles(path, { "a.txt": "changed" });
  await save(store, 1);
  expect(await changedPaths(store, 1)).toEqual(["a.txt"]);
  expect(readdirSync(traces)).toEqual(["filter"]);
  expect(read(traces, "filter")).toBe("");
});
