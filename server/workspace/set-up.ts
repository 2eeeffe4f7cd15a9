import { Refusal } from "../errors.ts";
import { boundaryOf } from "../processes/boundary.ts";
import { runCommand } from "../processes/run-command.ts";
import type { Store } from "../store/store.ts";
import { oneLine } from "../text/shorten.ts";
import { gitScript } from "./git.ts";
import type { WorkspaceRequest } from "./open-workspace.ts";
import { SET_UP_INDEX } from "./snapshot.ts";
import { stepFiles } from "./step-files.ts";
import type { GitWorkspace } from "./workspace.ts";

/** A copied `.env` or a link to `node_modules` is no work of the flow run, and must not reach a pull request. */
const listNewFiles = `
made=$(git rev-parse --git-path ${SET_UP_INDEX})
rm -f "$made"
git ls-files --others --exclude-standard -z | GIT_INDEX_FILE=$made git update-index --add -z --stdin
git ls-tree -r --name-only -z $1 | GIT_INDEX_FILE=$made git update-index --force-remove -z --stdin`;

/** Runs the project's set-up command in a worktree that has just been checked out. */
export async function setUp(
  store: Store,
  { project, secrets, limits, signal, log }: WorkspaceRequest,
  workspace: GitWorkspace,
): Promise<void> {
  const { path, root, start, latest } = workspace;
  if (!project.setup?.trim()) return;
  log({ type: "note", text: `Setting up the worktree: ${project.setup}\n` });
  const { variables, mask } = await secrets();
  const boundary = boundaryOf(store, ...((await limits?.()) ?? []), stepFiles(workspace, project.path));
  const { error } = await runCommand(boundary, project.setup, {
    cwd: path,
    mask,
    env: { ...variables, PROJECT_DIR: project.path },
    signal,
    onOutput: log,
  });
  // Also where it failed or was stopped, so that clean-up can tell its leavings from a person's changes.
  await gitScript({ store, cwd: root }, listNewFiles, latest ?? start);
  signal.throwIfAborted();
  if (error) {
    const cure = "An admin can change it in Settings → Projects.";
    throw new Refusal(
      "conflict",
      `The project's set-up command, \`${oneLine(project.setup, 100)}\`, failed. ${cure}\n${error}`,
    );
  }
}
