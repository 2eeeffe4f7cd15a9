import type { Store } from "../store/store.ts";
import { findWorkspace, NO_COMMIT_YET, type Workspace } from "./workspace.ts";

export type WorkspaceDescription = {
  kind: "worktree" | "project";
  path: string;
  /** The worktree has been cleaned up. Its diff can still be read. */
  removed: boolean;
  branch: string | null;
  base: string | null;
  base_branch: string | null;
  pull_request: { number: number; url: string } | null;
  /** What to run in the project's folder to take the work. */
  merge_command: string | null;
  /** Why the branch lacks some of the work. */
  save_problem: string | null;
};

/** Null until the flow run's first run has opened its workspace. */
export async function describeWorkspace(
  store: Store,
  flowRunId: number,
): Promise<WorkspaceDescription | null> {
  const workspace = await findWorkspace(store, flowRunId);
  if (!workspace) return null;
  const { kind, path, stage, base, workBase, baseBranch, pullNumber, pullUrl } = workspace;
  const removed = stage === "removed" || stage === "removing";
  const branch = removed && !workspace.saved ? null : workspace.branch;
  return {
    kind: kind === "worktree" ? kind : "project",
    path,
    removed,
    branch,
    base: workBase ?? base,
    base_branch: baseBranch || null,
    pull_request: pullNumber !== null && pullUrl !== null ? { number: pullNumber, url: pullUrl } : null,
    merge_command: branch && mergeCommand(workspace),
    save_problem: workspace.saveProblem,
  };
}

export function mergeCommand({ branch, base, baseBranch }: Workspace): string {
  if (baseBranch !== NO_COMMIT_YET) return `git merge ${branch}`;
  // In a subfolder, `git apply` passes over the files outside it.
  const apply = 'git -C "$(git rev-parse --show-toplevel)" apply --whitespace=nowarn';
  return `git diff-tree --binary ${base?.slice(0, 12)} ${branch} | ${apply}`;
}
