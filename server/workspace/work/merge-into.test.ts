import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, open, projectWith, save, writeFiles } from "../../../test/git.ts";
import { describeWorkspace } from "../describe-workspace.ts";
import { mergeInto, releaseChild } from "./merge-into.ts";

const read = (folder, name) => readFileSync(join(folder, name), "utf8");

async function family() {
  const { store, project } = await projectWith({
    list: "a\nb\nc\nd\ne\n",
    old: "old\n",
    ".gitignore": "dist\nnode_modules\n",
  });
  const parent = await open(store, project, 1);
  writeFiles(parent.path, { plan: "uncommitted\n" });
  const [left, right] = await Promise.all(
    [2, 3].map((id) => open(store, project, id, { from: { flowRunId: 1 } })),
  );
  async function merge(...ids) {
    for (const id of ids) await releaseChild(store, id, { message: "Child" });
    return Object.fromEntries(await mergeInto(store, 1, ids));
  }
  return { store, project, parent, left, right, merge };
}

test("children that end together all reach the parent", async () => {
  const { store, project, parent, left, right, merge } = await family();
  writeFiles(left.path, { list: "A\nb\nc\nd\ne\n", plan: "done\n" });
  writeFiles(right.path, { list: "a\nb\nc\nd\nE\n", "new/file": "new\n" });
  rmSync(join(right.path, "old"));
  await save(store, 3);

  await Promise.all([merge(2), merge(3)]);
  expect([read(parent.path, "list"), read(parent.path, "plan")]).toEqual(["A\nb\nc\nd\nE\n", "done\n"]);
  expect(git(parent.path, "status", "--porcelain")).toBe(" M list\n D old\n?? new/\n?? plan");
  expect([left, right].filter(({ path }) => existsSync(path))).toEqual([]);
  // The one that committed keeps its branch, which a pull request or its result may name.
  expect(git(project.path, "branch", "--list", "needs-you/[23]")).toBe("  needs-you/3");

  writeFiles(parent.path, { plan: "changed since\n" });
  await merge(2);
  expect(read(parent.path, "plan")).toBe("changed since\n");
});

test("a child that only undoes its parent's uncommitted work has that merged too", async () => {
  const { parent, left, merge } = await family();
  rmSync(join(left.path, "plan"));
  await merge(2);
  expect(git(parent.path, "status", "--porcelain")).toBe("");
});

test("ignored output reaches the parent, unless two children wrote the same file differently", async () => {
  const { parent, left, right, merge } = await family();
  writeFiles(left.path, { "dist/left": "1", "dist/same": "", "node_modules/x": "1" });
  writeFiles(right.path, { "dist/right": "2", "dist/same": "", "node_modules/x": "2" });
  expect(await merge(2, 3)).toEqual({});
  expect([read(parent.path, "dist/left"), read(parent.path, "dist/right")]).toEqual(["1", "2"]);

  const other = await family();
  writeFiles(other.left.path, { "dist/index": "1" });
  writeFiles(other.right.path, { "dist/index": "2" });
  expect(await other.merge(2, 3)).toEqual({ 3: "dist/index" });
});

test("a child that holds a repository of its own is not released", async () => {
  const { left, merge } = await family();
  git(left.path, "init", "inner");
  await expect(merge(2)).rejects.toThrow("inner/ is a repository of its own");
  expect(existsSync(join(left.path, "inner"))).toBe(true);
});

test("a conflict names the file and applies nothing, and the child's work can still be saved", async () => {
  const { store, project, parent, left, right, merge } = await family();
  writeFiles(left.path, { list: "left\n" });
  writeFiles(right.path, { list: "right\n", extra: "" });
  expect(await merge(2, 3)).toEqual({ 3: "list" });
  expect([read(parent.path, "list"), existsSync(join(parent.path, "extra"))]).toEqual(["left\n", false]);
  await save(store, 3);
  expect(git(project.path, "show", "needs-you/3:list")).toBe("right");
});

test("saved work merges with the command shown, even if the agent moved to a branch of its own", async () => {
  const { store, project } = await projectWith();
  const { path } = await open(store, project, 1);
  expect(await save(store, 1)).toBe(git(project.path, "rev-parse", "HEAD"));
  git(path, "commit", "--allow-empty", "--message=First");
  git(path, "switch", "--create", "feature");
  git(path, "commit", "--allow-empty", "--message=Second");
  writeFiles(path, { left: "over" });

  const tip = await save(store, 1, "Add `what` was $(left)");
  expect(await save(store, 1)).toBe(tip);
  expect(git(path, "status", "--porcelain", "--branch")).toBe("## needs-you/1");
  git(project.path, ...(await describeWorkspace(store, 1)).merge_command.split(" ").slice(1));
  expect(read(project.path, "left")).toBe("over");
  expect(git(project.path, "log", "--format=%s").split("\n").sort()).toEqual([
    "Add `what` was $(left)",
    "First",
    "Second",
    "Start",
  ]);
});

test("half a rebase is not saved over the branch", async () => {
  const { store, project } = await projectWith();
  const { path } = await open(store, project, 1);
  writeFiles(path, { work: "" });
  const tip = await save(store, 1);
  git(path, "-c", "sequence.editor=echo break >", "rebase", "--interactive", "main");
  await expect(save(store, 1)).rejects.toThrow("A `git rebase` is unfinished");
  expect(git(project.path, "rev-parse", "needs-you/1")).toBe(tip);
});
