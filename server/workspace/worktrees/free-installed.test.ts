import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addProject, createRepository, createStore, git, open, save, writeFiles } from "../../../test/git.ts";
import { updateWorkspace } from "../workspace.ts";
import { freeInstalled } from "./free-installed.ts";

test("a worktree that is used after it was freed is set up again, and keeps what a person added", async () => {
  const store = await createStore();
  const repository = createRepository({ ".gitignore": "node_modules/\n" });
  const project = await addProject(store, repository, "mkdir node_modules; touch node_modules/left");
  const { path, branch } = await open(store, project, 1);
  const isInstalled = () => existsSync(join(path, "node_modules/left"));
  await freeInstalled(store, 1);
  expect(isInstalled()).toBe(true);

  await updateWorkspace(store, 1, { stage: "saved" });
  await freeInstalled(store, 1);
  expect(isInstalled()).toBe(false);

  writeFiles(path, { "by-hand.txt": "Mine\n" });
  await open(store, project, 1);
  expect(isInstalled()).toBe(true);
  await save(store, 1);
  expect(git(repository, "diff", "--name-only", "main", branch)).toBe("by-hand.txt");
});
