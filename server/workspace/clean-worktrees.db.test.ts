import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { addFlowRun, git, open, projectWith, writeFiles } from "../../test/git.ts";
import { cleanWorktrees } from "./clean-worktrees.ts";
import { describeWorkspace } from "./describe-workspace.ts";
import { mergeInto } from "./merge-into.ts";
import { readDiff } from "./read-diff.ts";
import { saveWork } from "./save-work.ts";

test("of 30 flow runs, only those that ended long ago and hold no unsaved work lose their worktree", async () => {
  const { store, project } = await projectWith();
  git(project.path, "config", "status.showUntrackedFiles", "no");
  const ids = Array.from({ length: 30 }, (_, id) => id);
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
  await saveWork(store, saved);

  expect((await cleanWorktrees(store, new Date("2030-01-09"))).sort((a, b) => a - b)).toEqual(
    ids.slice(saved),
  );
  expect(ids.filter((id) => existsSync(paths[id]))).toEqual([waiting, recent, edited, untracked, detached]);
  expect(await describeWorkspace(store, saved)).toMatchObject({ removed: true, branch: "needs-you/5" });
  expect(await describeWorkspace(store, idle)).toMatchObject({ removed: true, merge_command: null });
  expect(git(project.path, "branch", "--list", "needs-you/*").split("\n")).toHaveLength(6);
  expect((await readDiff(store, saved)).files).toMatchObject([{ path: "saved.txt", added: 1 }]);
  await expect(open(store, project, saved)).rejects.toThrow("is missing");

  const fork = await open(store, project, 30, { from: { flowRunId: saved } });
  expect(git(fork.path, "show", "HEAD:saved.txt")).toBe("kept");
});

test("a child's worktree and branch go once its parent has all of its work", async () => {
  const { store, project } = await projectWith();
  writeFiles((await open(store, project, 0)).path, { plan: "uncommitted" });
  const ids = [1, 2, 3, 4, 5];
  const [merged, idle, unmerged, editedSince, nested] = ids;
  const paths = [];
  for (const id of ids) {
    paths[id] = (await open(store, project, id, { from: { flowRunId: 0 } })).path;
    await addFlowRun(store, id, { lane: "ended", since: new Date("2030-01-01") });
    if (id !== idle) writeFiles(paths[id], { [`${id}.txt`]: "work\n" });
    if (id === nested) git(paths[id], "init", "inner");
    if (id !== unmerged) await mergeInto(store, 0, id);
  }
  writeFiles(paths[editedSince], { later: "" });

  expect((await cleanWorktrees(store, new Date("2030-01-09"))).toSorted()).toEqual([merged, idle]);
  expect(ids.filter((id) => existsSync(paths[id]))).toEqual([unmerged, editedSince, nested]);
  expect(git(project.path, "branch", "--list", "needs-you/[12]")).toBe("");
  expect((await readDiff(store, merged)).files).toContainEqual(expect.objectContaining({ path: "1.txt" }));
});
