import { execSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chmodSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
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
} from "../../../test/git.ts";
import { compactMirror } from "../git/compact-mirror.ts";
import { readDiff } from "../read-diff.ts";
import { boundSnapshots } from "../snapshots.ts";
import { findWorkspace } from "../workspace.ts";
import { refreshWorktree } from "../worktrees/refresh-worktree.ts";
import { removeWorktree } from "../worktrees/remove-worktree.ts";
import { snapshot } from "./find-work.ts";
import { saveWork } from "./save-work.ts";

const read = (folder, name) => readFileSync(join(folder, name), "utf8");

/** `v1` and `release` lack the user's newer file, and `release` changes `a` too. */
async function started({ setup, prepare = "" } = {}) {
  const store = await createStore();
  const project = await addProject(store, createRepository({ a: "1\n", config: "a\nb\nc\nd\ne\n" }), setup);
  const user = (script) => sh(project.path, script);
  user(`git tag v1; git switch -c release; echo release > a; git commit -am Release; git switch main
    touch newer; git add newer; git commit -m Newer; ${prepare}`);
  const { path } = await open(store, project, 1);
  return {
    store,
    project,
    path,
    user,
    async step(script) {
      await refreshWorktree(store, 1, { alone: true });
      const output = sh(path, script);
      await snapshot(store, 1);
      return output;
    },
    wait: () => saveWork(store, 1, { message: "Waiting", provisional: true }),
    diff: async () => (await readDiff(store, 1)).files.map((file) => file.path),
    onBranch: () => user("git diff --name-only main...needs-you/1").split("\n").filter(Boolean),
  };
}

describe("where the work is in doubt, only what is certain is saved", () => {
  test.each([
    ["git checkout v1", "HEAD has left the branch", "git switch needs-you/1"],
    ["git switch release", "and is on release", "git switch needs-you/1"],
    ["git merge release || :", "`git merge` is unfinished, with conflicts in a", "git merge --abort"],
    ["git cherry-pick release || git add a", "`git cherry-pick` is unfinished", "git cherry-pick --abort"],
    ["git bisect start HEAD v1", "`git bisect` is unfinished", "git bisect reset"],
    ["git reset --hard v1", "no longer holds the commit that it started from", "git reset --hard ORIG_HEAD"],
    ["git init inner; touch inner/file", "inner/ is a repository of its own", "rm -r inner"],
    ["git format-patch -1 release --stdout | git am || :", "`git am` is unfinished", "git am --abort"],
    [
      "mkdir shut; touch shut/file; chmod 000 shut",
      "no permission to read shut/",
      "chmod 700 shut; rm -r shut",
    ],
    [
      "mkdir shut; touch shut/file; chmod 600 shut",
      "no permission to read shut/",
      "chmod 700 shut; rm -r shut",
    ],
    [
      "touch shut; echo more >> a; chmod 000 shut a",
      "no permission to read shut, a",
      "rm -f shut a; git restore a",
    ],
    [
      "git update-index --assume-unchanged a config; echo more >> a",
      "Changes to a are hidden",
      "echo fix > a",
    ],
    [
      "git update-index --skip-worktree a config newer; echo more >> a; rm newer",
      "Changes to a, newer are hidden",
      "echo fix > a; touch newer",
    ],
    [
      "mkdir -p x/.git y/.GIT z/.git; touch x/.git/file y/.GIT/file; git init inner",
      /inner\/ is a repository.*cannot save x\/.git\/, y\/.GIT\/, because/,
      "rm -r x y inner",
    ],
  ])("%s", async (script, problem, remedy) => {
    const { store, step, diff, onBranch, user } = await started();
    await step("echo fix > a; git commit -am Fix");
    await step(script);
    await expect(save(store, 1)).rejects.toThrow(problem);
    expect([await diff(), onBranch(), user("git show needs-you/1:a")]).toEqual([["a"], ["a"], "fix"]);
    await step(remedy);
    expect(await save(store, 1)).toBe(user("git rev-parse needs-you/1"));
    expect(user("git log --format=%s main..needs-you/1")).toBe("Fix");
  });

  test("a branch of the project that is simply ahead is not taken for the work", async () => {
    const { store, step } = await started({
      prepare: "git branch ahead $(git commit-tree -p main -m Private main^{tree})",
    });
    await step("git switch ahead");
    await expect(save(store, 1)).rejects.toThrow("and is on ahead");
  });

  test("markers of a real conflict are refused, and a file that only shows some is saved", async () => {
    const { store, step, onBranch } = await started();
    await step("echo fix > a; git commit -am Fix; git merge release || git commit -am Merged");
    await expect(save(store, 1)).rejects.toThrow("conflict markers in a");
    await step("cp a example; echo both > a");
    await save(store, 1);
    expect(onBranch()).toEqual(["a", "example"]);
  });

  test.each([
    "git diff v1 release | git apply --3way || git add a",
    "git commit -m Fix; git merge release || git add a; git stash; git stash pop",
    "git commit -m Fix; git switch -c side release; git rebase needs-you/1 || git add a; GIT_EDITOR=: git rebase --continue",
  ])("markers are refused after %s", async (script) => {
    const { store, step } = await started();
    await step(`echo fix > a; git add a; ${script}`);
    await expect(save(store, 1)).rejects.toThrow("conflict markers in a");
    await step("echo 'a conflict-marker-size=32' > .gitattributes");
    await save(store, 1);
  });

  test("markers that a step wrote as an example are saved, also after a later rebase", async () => {
    const { store, step, onBranch } = await started();
    await step("printf '<<<<<<< HEAD\\n=======\\n>>>>>>> other\\n' >> config; git commit -am 'merge docs'");
    await save(store, 1);
    await step("git rebase --force-rebase main");
    await save(store, 1);
    expect(onBranch()).toEqual(["config"]);
  });

  test("a clone that a step committed is not saved as an empty folder", async () => {
    const { store, step, user } = await started();
    await step("git clone . inner; git add -A; git commit -m Vendor");
    await expect(save(store, 1)).rejects.toThrow("The work in inner belongs to another repository");
    await step("git rm --cached inner; rm -rf inner/.git");
    await save(store, 1);
    expect(user("git show needs-you/1:inner/a")).toBe("1");
  });
});

test("a flow run's stash, branches, config and locks are its own, and a stash keeps its worktree", async () => {
  const { store, step, user, path } = await started({ prepare: "echo mine > a; git stash" });
  const state = () =>
    user("git stash list; git for-each-ref refs/tags refs/heads/main refs/heads/release; cat .git/config");
  const before = state();
  expect(await step("git stash list")).toBe("");
  await step(
    "git branch -D release; git tag -d v1; git config a.b c; touch mine; git stash -u; touch .git/index.lock",
  );
  await step("touch next; git add next; touch .git/index.lock .git/HEAD.lock");
  await save(store, 1);
  expect(state()).toBe(before);
  expect([await removeWorktree(store, 1), existsSync(path)]).toEqual([false, true]);
});

test("steps see the project's refs as they are now, and the diff leaves out a base that was brought in", async () => {
  const { store, step, user, diff, onBranch } = await started();
  await step("touch ours; git add ours; git commit -m Ours");
  user("touch theirs; git add theirs; git commit -m Theirs; git tag v2; git branch -D release");
  expect(await step("git rebase main; git tag; git branch --list release")).toMatch(/v1\nv2$/);
  expect(await diff()).toEqual(["ours"]);
  await save(store, 1);
  expect(onBranch()).toEqual(["ours"]);
});

test.each([
  ["a tag", "v1", ":"],
  ["a branch that is gone", "release", "git merge release; git branch -D release"],
])("work that began at %s is measured against the default branch", async (_, base, meanwhile) => {
  const { store, project, user } = await started();
  const { path } = await open(store, project, 2, { base });
  user(meanwhile);
  await refreshWorktree(store, 2, { alone: true });
  sh(path, "touch ours; git add ours; git commit -m Ours; git merge main");
  expect((await readDiff(store, 2)).files).toMatchObject([{ path: "ours" }]);
});

test("steps can read the history of a shallow clone after any later fetch", async () => {
  const store = await createStore();
  const [origin, clone] = [createRepository(), tempFolder()];
  const commit = (...names) => {
    for (const name of names) sh(origin, `touch ${name}; git add ${name}; git commit -m ${name}`);
  };
  commit("second");
  git(clone, "clone", "--depth=1", `file://${origin}`, ".");
  const { path } = await open(store, await addProject(store, clone), 1);
  sh(path, "touch ours; git add ours; git commit -m Ours");
  async function historyAfter(fetch) {
    sh(clone, fetch);
    await refreshWorktree(store, 1, { alone: true });
    return sh(path, "git log --format=%s origin/main | xargs; git log --format=%s | xargs");
  }
  commit("third", "fourth");
  expect(await historyAfter("git fetch --depth=1")).toBe("fourth\nOurs second");
  expect(await historyAfter("git fetch --unshallow")).toBe("fourth third second Start\nOurs second Start");
  sh(path, "git rebase origin/main");
  await save(store, 1);
  expect(sh(clone, "git diff --name-only origin/main needs-you/1")).toBe("ours");
});

test("the branch stays where it is while the user is rebasing it", async () => {
  const { store, step, user, wait } = await started();
  await step("echo fix > a; git commit -am Fix");
  await wait();
  user("git switch needs-you/1; git rebase release || :");
  await step("touch more");
  await expect(save(store, 1)).rejects.toThrow("is being rebased in the project");
  user("echo both > a; git add a; GIT_EDITOR=: git rebase --continue");
  await save(store, 1);
  expect(user("git status --porcelain; cat a more")).toBe("both");
});

test("a flow run outlasts a `git gc` that drops the commit it started from", async () => {
  const { store, step, user } = await started({ prepare: "git gc" });
  await step("echo fix > a");
  user("git reset --hard v1; git reflog expire --expire=now --all; git gc --prune=now");
  const workspace = await findWorkspace(store, 1);
  await compactMirror(store, workspace);
  expect(sh(workspace.mirror, "ls objects/pack/*.pack | cut -d- -f1")).toBe(
    "objects/pack/kept\nobjects/pack/pack",
  );
  expect(await step("git log --format=%s; git fsck --no-dangling")).toBe("Newer\nStart");
  await save(store, 1);
  expect(user("git fsck --no-dangling; git show needs-you/1:a")).toBe("fix");
});

test("a save at a wait leaves the worktree alone, and is replaced unless someone merged it", async () => {
  const { store, step, user, wait } = await started();
  await step("echo draft > a; touch scratch");
  await wait();
  expect(await step("git status --porcelain; rm scratch")).toBe(" M a\n?? scratch");
  await wait();
  expect(user("git log --format=%s --name-only main..needs-you/1")).toBe("Waiting\n\na");
  user("git merge needs-you/1");
  await step("echo final > a");
  await save(store, 1);
  expect(user("git merge --quiet needs-you/1; cat a")).toBe("final");
});

test("commits that the user adds to the branch are taken in, and their checkout of it stays clean", async () => {
  const { store, step, user, wait, diff, path } = await started();
  await step("echo fix > a");
  await wait();
  user("git switch needs-you/1; touch theirs; git add theirs; git commit -m Theirs");
  await step("touch more");
  await save(store, 1);
  expect(user("git status --porcelain; git log --format=%s main..")).toBe("Save\nTheirs\nWaiting");
  expect([await diff(), existsSync(join(path, "theirs"))]).toEqual([["a", "more", "theirs"], true]);

  await step("echo ours > a");
  user("echo typing > a");
  await expect(save(store, 1)).rejects.toThrow("would overwrite uncommitted changes");
  user("git commit -am Clash");
  await expect(save(store, 1)).rejects.toThrow("conflict with newer work in a");
  expect(user("git log -1 --format=%s needs-you/1")).toBe("Clash");
});

test("commits that the user drops or rebases on the branch do not come back", async () => {
  const { store, step, user, wait, diff } = await started();
  await step("for name in private kept; do touch $name; git add $name; git commit -m $name; done");
  await wait();
  user(`touch theirs; git add theirs; git commit -m Theirs
    git rebase --onto main needs-you/1~ needs-you/1; git switch main`);
  await step("touch more; git add more; git commit -m More");
  await save(store, 1);
  expect([user("git log --format=%s main..needs-you/1"), await diff()]).toEqual([
    "Save\nkept",
    ["kept", "more"],
  ]);
});

test("the server runs no git in a project whose config has been redirected", async () => {
  const { store, project, step, user } = await started();
  await step("touch ours");
  user("echo . > .git/commondir");
  await expect(save(store, 1)).rejects.toThrow("points git to another folder's config");
  await expect(open(store, project, 2)).rejects.toThrow("points git to another folder's config");
});

test("a fork says which ignored files it lacks", async () => {
  const { store, project, step } = await started({ prepare: "echo dist/ > .git/info/exclude" });
  await step("mkdir dist; touch dist/app.js ours");
  const notes = [];
  const from = { flowRunId: 1, commit: await snapshot(store, 1) };
  const { path } = await open(store, project, 2, { from, log: ({ text }) => notes.push(text) });
  expect(existsSync(join(path, "ours"))).toBe(true);
  expect(notes.join("")).toContain("lacks the files of flow run 1 that git ignores: dist/.");
});

test("a save fails while the checkout is away, and gets past a lock that a dead process left", async () => {
  const { store, project, step, wait, onBranch } = await started();
  await wait();
  renameSync(project.path, `${project.path}-away`);
  await step("echo fix > a; git commit -am Fix");
  await expect(save(store, 1)).rejects.toThrow("repository is missing");
  renameSync(`${project.path}-away`, project.path);
  writeFiles(project.path, { ".git/refs/heads/needs-you/1.lock": "" });
  utimesSync(join(project.path, ".git/refs/heads/needs-you/1.lock"), 0, 0);
  await save(store, 1);
  expect(onBranch()).toEqual(["a"]);
});

test("what the set-up wrote reaches no commit, whatever steps add", async () => {
  const setup = "echo KEY=hush > .env; echo token=hush >> config";
  const { store, step, user, diff } = await started({ setup });
  await step("echo fix > a; echo MORE=1 >> .env; git add -A; git commit -m Fix");
  await step("sed -i.old 1s/a/A/ config; rm config.old; git rm --cached -r .; git add -A");
  expect(await diff()).toEqual(["a", "config"]);
  await save(store, 1);
  await step("git commit --allow-empty -am Later");
  await save(store, 1);
  expect(user("git show needs-you/1:config")).toBe("A\nb\nc\nd\ne");

  await step("git add -f .env; git commit -m Oops");
  await expect(save(store, 1)).rejects.toThrow("The work holds .env");
  expect(user("git log --all -p")).not.toContain("hush");
});

test.each([
  ["git add -f keys; git commit -m Oops", "keys/live/api"],
  ["cp keys/live/api public", "public"],
])("a secret in an ignored folder that the set-up made is refused after %s", async (script, path) => {
  const setup = "mkdir -p keys/live; echo KEY=hush > keys/live/api";
  const { store, step } = await started({ setup, prepare: "echo keys/ > .git/info/exclude" });
  await step(script);
  await expect(save(store, 1)).rejects.toThrow(new RegExp(`The work holds .*${path}`));
});

test.each([
  ["git reset main", "A\nb\nc\nd\ne"],
  ["echo 'config keep-set-up' > .gitattributes", "A\nb\nc\nd\ne\ntoken=hush"],
])("a set-up's line that a step committed is refused until %s", async (remedy, saved) => {
  const { store, step, user } = await started({ setup: "echo token=hush >> config" });
  await step("sed -i.old 1s/a/A/ config; rm config.old; git rm --cached -r .; git add -A; git commit -m All");
  await expect(save(store, 1)).rejects.toThrow("lines that the set-up command wrote in config");
  expect(user("git log --all -p")).not.toContain("hush");
  await step(remedy);
  await save(store, 1);
  expect(user("git show needs-you/1:config")).toBe(saved);
});

test("the project's identity, hooks and filters apply to a step's commits", async () => {
  const { store, project } = await projectWith({
    ".gitattributes": "*.secret filter=crypt\n",
    ".husky/pre-commit": "touch hooked",
  });
  const crypt = 'tr "$(cat "$(git rev-parse --git-dir)/crypt/key")" ba';
  writeFiles(project.path, {
    ".git/crypt/key": "ab",
    ".husky/_/.gitignore": "*",
    ".husky/_/pre-commit": "#!/bin/sh\nsh .husky/pre-commit\n",
    "old.secret": "aab",
  });
  chmodSync(join(project.path, ".husky/_/pre-commit"), 0o755);
  for (const [key, value] of Object.entries({
    "filter.crypt.clean": crypt,
    "filter.crypt.smudge": crypt,
    "filter.crypt.required": "true",
  }))
    git(project.path, "config", key, value);
  sh(
    project.path,
    "git add old.secret; git commit -m Secret; git config core.hooksPath .husky/_; git config user.name Ada; git config user.email ada@example.com",
  );

  const { path } = await open(store, project, 1);
  expect(read(path, "old.secret")).toBe("aab");
  execSync("git commit --quiet --allow-empty -m Mine", { cwd: path });
  writeFiles(path, { "new.secret": "abb" });
  await save(store, 1);
  expect(
    sh(
      project.path,
      "git log -2 --format=%an needs-you/1; git show needs-you/1:hooked needs-you/1:new.secret",
    ),
  ).toBe("Ada\nAda\nbaa");
});

test("a start takes the upstream where that is simply ahead, or the base that it names, in a partial clone too", async () => {
  const store = await createStore();
  const origin = createRepository({ a: "1" });
  sh(
    origin,
    "git config uploadpack.allowFilter true; git switch -c other; echo other > a; git commit -am Other; git switch main",
  );
  const clone = tempFolder();
  git(clone, "clone", "--filter=blob:none", `file://${origin}`, ".");
  sh(origin, "echo merged > a; git commit -am Merged");
  const project = await addProject(store, clone);
  const fileAt = async (id, base?) => read((await open(store, project, id, { base })).path, "a");

  expect([await fileAt(1), await fileAt(2, "other"), await fileAt(3, "main")]).toEqual([
    "merged\n",
    "other\n",
    "1",
  ]);
  expect([read(clone, "a"), (await findWorkspace(store, 2)).baseBranch]).toEqual(["1", "other"]);
  writeFiles((await findWorkspace(store, 2)).path, { a: "ours" });
  expect(git(clone, "show", `${await save(store, 2)}:a`)).toBe("ours");
  git(clone, "commit", "--allow-empty", "--message=Diverged");
  expect(await fileAt(4)).toBe("1");
  sh(clone, "echo local > a; git commit -am Local");
  expect([await fileAt(6, "HEAD"), await fileAt(7, "HEAD~")]).toEqual(["local\n", "1"]);
  await expect(fileAt(5, "--all")).rejects.toThrow('There is no branch, tag or commit "--all"');
});

test("snapshots stay out of the project, are bounded, and are all that a diff can name", async () => {
  const { store, path, user } = await started();
  const objects = user("git count-objects");
  const taken = [];
  for (let round = 0; round < 3; round++) {
    writeFiles(path, { big: randomBytes(100_000) });
    taken.push(await snapshot(store, 1));
  }
  expect(user("git count-objects")).toBe(objects);
  for (const before of [user("git hash-object -t tree /dev/null"), user("git rev-parse release")])
    await expect(readDiff(store, 1, { before })).rejects.toThrow("has no snapshot");

  await boundSnapshots(store, await findWorkspace(store, 1), 150_000);
  await expect(readDiff(store, 1, { after: taken[0] })).rejects.toThrow("has expired");
  expect((await readDiff(store, 1)).files).toMatchObject([{ path: "big" }]);

  await save(store, 1);
  chmodSync(path, 0o555);
  expect(await removeWorktree(store, 1)).toBe(true);
  expect(readdirSync(join(store.dataDir, "worktrees"))).toEqual([]);
  rmSync(join(store.dataDir, "snapshots/1"), { recursive: true });
  expect((await readDiff(store, 1)).files).toMatchObject([{ path: "big" }]);
});

test("Git LFS files are checked out, also those that only the upstream has, and new ones reach the project", async () => {
  const store = await createStore();
  const [origin, clone] = [createRepository(), tempFolder()];
  const commitFile = (name) => `echo ${name} > ${name}.bin; git add -A; git commit -m ${name}`;
  sh(origin, `git lfs install --local; git lfs track '*.bin'; ${commitFile("old")}`);
  sh(clone, `git clone file://${origin} .; git lfs install --local; git lfs pull`);
  sh(origin, commitFile("merged"));

  const { path } = await open(store, await addProject(store, clone), 1);
  expect(sh(path, "cat old.bin merged.bin; echo new > new.bin")).toBe("old\nmerged");
  await save(store, 1);
  expect(sh(clone, "git show needs-you/1:new.bin")).toContain("oid sha256:");
  expect(sh(clone, "git merge --quiet needs-you/1; cat new.bin")).toBe("new");
});
