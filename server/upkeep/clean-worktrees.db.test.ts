import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  addFlowRun,
  addProject,
  createRepository,
  createStore,
  git,
  open,
  projectWith,
  save,
  writeFiles,
} from "../../test/git.ts";
import { saveLeftOver } from "../flow-runs/save-flow-run.ts";
import { describeWorkspace } from "../workspace/describe-workspace.ts";
import { readDiff } from "../workspace/read-diff.ts";
import { cleanWorktrees } from "./clean-worktrees.ts";
import { expireSnapshots } from "./expire-snapshots.ts";

test("only flow runs that ended long ago and hold no unsaved work lose their worktree", async () => {
  const { store, project } = await projectWith();
  git(project.path, "config", "status.showUntrackedFiles", "no");
  const ids = Array.from({ length: 8 }, (_, id) => id);
  const paths = await Promise.all(ids.map(async (id) => (await open(store, project, id)).path));
  const [waiting, recent, edited, untracked, detached, saved, idle] = ids;
  for (const id of ids) {
    const since = new Date(id === recent ? "2030-01-04" : "2030-01-01");
    await addFlowRun(store, id, { lane: id === waiting ? "needs_you" : "ended", since });
  }
  writeFiles(paths[edited], { "README.md": "Unsaved\n" });
  writeFiles(paths[untracked], { "new.txt": "" });
  git(paths[detached], "switch", "--detach");
  git(paths[detached], "commit", "--allow-empty", "--message=On no branch");
  writeFiles(paths[saved], { "saved.txt": "kept\n" });
  await save(store, saved);

  expect((await cleanWorktrees(store, new Date("2030-01-09"))).sort((a, b) => a - b)).toEqual(
    ids.slice(saved),
  );
  expect(ids.filter((id) => existsSync(paths[id]))).toEqual([waiting, recent, edited, untracked, detached]);
  expect(await describeWorkspace(store, saved)).toMatchObject({ removed: true, branch: "needs-you/5" });
  expect(await describeWorkspace(store, idle)).toMatchObject({ removed: true, merge_command: null });
  expect(git(project.path, "branch", "--list", "needs-you/*")).toContain("needs-you/4\n  needs-you/5");
  expect((await readDiff(store, saved)).files).toMatchObject([{ path: "saved.txt", added: 1 }]);
  expect(git((await open(store, project, saved)).path, "show", "HEAD:saved.txt")).toBe("kept");

  expect(await expireSnapshots(store, Date.parse("2030-03-01"))).toBe(0);
  expect(await expireSnapshots(store, Date.parse("2030-06-01"))).toBe(2);
  expect(existsSync(join(store.dataDir, `snapshots/${idle}`))).toBe(false);

  const fork = await open(store, project, 30, { from: { flowRunId: saved } });
  expect(git(fork.path, "show", "HEAD:saved.txt")).toBe("kept");
});

test("a worktree goes with its submodules, unless a repository inside it holds work", async () => {
  const store = await createStore();
  const local = ["-c", "protocol.file.allow=always"];
  const path = createRepository();
  git(path, ...local, "submodule", "add", createRepository(), "lib");
  git(path, "commit", "--message=Add lib");
  const project = await addProject(store, path, `git ${local.join(" ")} submodule update --init; touch made`);
  const ids = [0, 1, 2, 3, 4, 5];
  const [clean, edited, committed, nested, nestedCommit, notCheckedOut] = ids;
  const paths = await Promise.all(
    ids.map(
      async (id) =>
        (await open(store, id === notCheckedOut ? { ...project, setup: null } : project, id)).path,
    ),
  );
  writeFiles(paths[notCheckedOut], { "lib/new": "" });
  writeFiles(paths[edited], { "lib/README.md": "Changed\n" });
  git(join(paths[committed], "lib"), "commit", "--allow-empty", "--message=Only here");
  for (const id of [nested, nestedCommit]) git(paths[id], "init", "inner");
  git(join(paths[nestedCommit], "inner"), "commit", "--allow-empty", "--message=Only here");
  for (const id of ids) await addFlowRun(store, id, { lane: "ended", since: new Date("2030-01-01") });
  await saveLeftOver(store);

  expect((await describeWorkspace(store, edited)).save_problem).toContain(
    "The work in lib belongs to another repository",
  );
  expect(await cleanWorktrees(store, new Date("2030-01-09"))).toEqual([clean]);
  expect(paths.filter((each) => !existsSync(each))).toEqual([paths[clean]]);
});

test("a worktree that was never ready goes, with its branch", async () => {
  const { store, project } = await projectWith();
  await expect(open(store, { ...project, setup: "touch half; false" }, 1)).rejects.toThrow("set-up");
  await expect(open(store, project, 2, { signal: AbortSignal.abort() })).rejects.toThrow("aborted");
  for (const id of [1, 2]) await addFlowRun(store, id, { lane: "ended", since: new Date("2030-01-01") });
  await cleanWorktrees(store, new Date("2030-01-09"));
  expect(readdirSync(join(store.dataDir, "worktrees"))).toEqual([]);
  expect(git(project.path, "branch")).toBe("* main");
});

test("a worktree stays in which a person has tried to mend a failed set-up", async () => {
  const { store, project } = await projectWith();
  await expect(open(store, { ...project, setup: "false" }, 1)).rejects.toThrow("set-up");
  const { path } = await open(store, project, 1, { skipSetUp: true });
  writeFiles(path, { "README.md": "Mended\n" });
  await addFlowRun(store, 1, { lane: "ended", since: new Date("2030-01-01") });
  expect(await cleanWorktrees(store, new Date("2030-01-09"))).toEqual([]);
});
