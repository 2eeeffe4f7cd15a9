import { renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, open, projectWith, writeFiles } from "../../test/git.ts";
import { changesBetween } from "./changes.ts";
import { readDiff } from "./read-diff.ts";
import { snapshotDirOf } from "./snapshots.ts";
import { snapshot } from "./work/find-work.ts";

async function worktreeWith(files?) {
  const { store, project } = await projectWith(files);
  return { store, path: (await open(store, project, 1)).path };
}

test("snapshots measure each round, change no index, and outlast garbage collection", async () => {
  const { store, path } = await worktreeWith({ "a.txt": "1\n2\n", ".gitignore": "*.log\n" });
  const before = await snapshot(store, 1);
  expect(await snapshot(store, 1)).toBe(before);
  writeFiles(path, { "a.txt": "1\n3\n4\n", "new.txt": "x\n", "noise.log": "x\n" });
  git(path, "init", "nested");
  const after = await snapshot(store, 1);
  expect(git(path, "status", "--porcelain")).toBe(" M a.txt\n?? nested/\n?? new.txt");
  writeFiles(path, { "later.txt": "" });
  git(path, "gc", "--prune=now");

  expect(await changesBetween(store, 1, before, after)).toEqual({
    files: 2,
    added: 3,
    removed: 1,
    before,
    after,
  });
  expect((await readDiff(store, 1, { before: after })).files).toMatchObject([{ path: "later.txt" }]);
});

test("a snapshot is no older than its parent, so git need not read the history to store it", async () => {
  const { store, path } = await worktreeWith();
  writeFiles(path, { "new.txt": "x\n" });
  const taken = await snapshot(store, 1);
  const timeOf = (cwd, commit) => git(cwd, "show", "--no-patch", "--format=%ct", commit);
  expect(timeOf(snapshotDirOf(store.dataDir, 1), taken)).toBe(timeOf(path, "HEAD"));
});

test("each kind of change has its own hunks and line numbers, whatever the file is called", async () => {
  const { store, path } = await worktreeWith({
    "a link": "x\n",
    gone: "x\n",
    old: "same\n",
    z: "1\n\n-- 3\n",
  });
  rmSync(join(path, "a link"));
  symlinkSync("z", join(path, "a link"));
  rmSync(join(path, "gone"));
  renameSync(join(path, "old"), join(path, ':é\t"new"\n'));
  writeFiles(path, { "image.png": new Uint8Array([0, 1, 2]), z: "1\n\ndiff --git a\rb\n++ 4" });

  const { files } = await readDiff(store, 1);
  expect(files).toMatchObject([
    { path: ':é\t"new"\n', old_path: "old", status: "renamed", hunks: [] },
    { path: "a link", status: "modified", hunks: [{ lines: [{ text: "x" }] }, { lines: [{ text: "z" }] }] },
    { path: "gone", status: "deleted", removed: 1 },
    { path: "image.png", status: "added", binary: true, hunks: [] },
    { path: "z", added: 2, removed: 1, lines_cut: 0 },
  ]);
  expect(files[4].hunks[0].lines).toEqual([
    { type: "context", old_line: 1, new_line: 1, text: "1" },
    { type: "context", old_line: 2, new_line: 2, text: "" },
    { type: "removed", old_line: 3, new_line: null, text: "-- 3" },
    { type: "added", old_line: null, new_line: 3, text: "diff --git a\rb" },
    { type: "added", old_line: null, new_line: 4, text: "++ 4", no_newline: true },
  ]);
});

test("a huge change is cut, says so, and leaves room for the files after it", async () => {
  const { store, path } = await worktreeWith();
  const many = Object.fromEntries(Array.from({ length: 1000 }, (_, index) => [`d/${index}`, ""]));
  writeFiles(path, { a: "line\n".repeat(200_000), b: "x".repeat(10_000_000), c: "small\n", ...many });

  const diff = await readDiff(store, 1);
  expect(diff).toMatchObject({ added: 200_002, files_cut: 3 });
  expect(diff.files.slice(0, 3)).toMatchObject([
    { lines_cut: 197_000 },
    { hunks: [{ lines: [{ cut: true, text: "x".repeat(2000) }] }] },
    { hunks: [{ lines: [{ text: "small" }] }] },
  ]);
});

test("of many requests at once, equal ones share a reading, and two are read at a time", async () => {
  const { store, path } = await worktreeWith();
  const snapshots = [];
  for (const name of "abcde") {
    writeFiles(path, { [name]: name });
    snapshots.push(await snapshot(store, 1));
  }
  // Each reading begins by looking up the workspace.
  const { workspace } = store.db.prisma;
  const counts = { begun: 0, ended: 0, most: 0 };
  const findUnique = (query) => {
    counts.most = Math.max(counts.most, ++counts.begun - counts.ended);
    return workspace.findUnique(query);
  };
  const watched = { ...store, db: { prisma: { workspace: { findUnique } } } };
  const readings = [...snapshots, ...snapshots].map((after) => readDiff(watched, 1, { after }));
  for (const reading of new Set(readings)) reading.then(() => counts.ended++);

  expect((await Promise.all(readings)).map(({ added }) => added)).toEqual([1, 2, 3, 4, 5, 1, 2, 3, 4, 5]);
  expect(counts.begun).toBe(5);
  // The next one begins just before the end of the last is counted.
  expect(counts.most).toBeLessThanOrEqual(3);
});

test("only a commit's id is taken as one", async () => {
  const { store } = await worktreeWith();
  await expect(readDiff(store, 1, { before: "--stat" })).rejects.toMatchObject({ code: "invalid" });
});
