import { existsSync, realpathSync } from "node:fs";
import { Refusal } from "../errors.ts";
import type { Store } from "../store/store.ts";
import { findRepository } from "../workspace/git/find-repository.ts";
import { git } from "../workspace/git/git.ts";
import { findBase } from "../workspace/worktrees/base.ts";
import { findUncommitted } from "../workspace/worktrees/left-behind.ts";
import type { Project } from "./projects.ts";

const MAX_BRANCHES = 200;
const MAX_FILES = 5;

function repositoryOf(store: Store, { path }: Project) {
  return existsSync(path) ? findRepository(store, realpathSync.native(path)) : null;
}

/** What a flow run can start from in a project, and what it would go without. Null outside git. */
export async function describeBases(store: Store, project: Project) {
  const repository = await repositoryOf(store, project);
  if (!repository?.head) return null;
  const list = [
    "for-each-ref",
    "--sort=-committerdate",
    "--format=%(if)%(symref)%(then)%(else)%(refname:lstrip=2)%(end)",
  ];
  const [names, { changed }] = await Promise.all([
    git({ store, cwd: repository.root }, ...list, "refs/heads", "refs/remotes"),
    findUncommitted(store, project.path),
  ]);
  // The branches of flow runs come last, so that they do not crowd out the team's.
  const isOurs = (name: string) => Number(/(^|\/)needs-you[/-]\d/.test(name));
  return {
    current: repository.branch,
    branches: names
      .split("\n")
      .filter(Boolean)
      .toSorted((a, b) => isOurs(a) - isOurs(b))
      .slice(0, MAX_BRANCHES),
    uncommitted: { count: changed.length, paths: changed.slice(0, MAX_FILES) },
  };
}

/** Refuses a start's `base` unless the flow run can start from it. */
export async function checkBase(store: Store, project: Project, workspace: string | undefined, base: string) {
  if (workspace === "project")
    throw new Refusal(
      "invalid",
      "This flow works in the project's own folder, so it cannot start from a `base`.",
    );
  const repository = await repositoryOf(store, project);
  if (!repository)
    throw new Refusal("invalid", `A \`base\` needs git, and ${project.path} is not in a git repository.`);
  await findBase(store, repository, base);
}
