import { Refusal } from "../../errors.ts";
import { boundaryOf } from "../../processes/boundary.ts";
import { runCommand } from "../../processes/run-command.ts";
import type { Store } from "../../store/store.ts";
import { oneLine } from "../../text/shorten.ts";
import { stepFiles } from "../step-files.ts";
import type { GitWorkspace } from "../workspace.ts";
import type { WorkspaceRequest } from "../workspace-request.ts";
import { recordSetUpFiles } from "./set-up-files.ts";

export const setUpOutsideGit = (path: string) =>
  `A set-up command prepares a new worktree, so it never runs in ${path}, which is not a git repository. Run \`git init\` there, or make the command the first step of your flows.`;

/** Runs the project's set-up command in a worktree that has just been checked out. */
export async function setUp(
  store: Store,
  {
    project,
    secrets,
    limits,
    signal,
    log,
  }: Pick<WorkspaceRequest, "project" | "secrets" | "limits" | "signal" | "log">,
  workspace: GitWorkspace,
): Promise<void> {
  if (!project.setup?.trim()) return;
  log({ type: "note", text: `Setting up the worktree: ${project.setup}\n` });
  const { variables, mask } = await secrets();
  const boundary = boundaryOf(store, ...((await limits?.()) ?? []), stepFiles(workspace, project.path));
  const { error } = await runCommand(boundary, project.setup, {
    cwd: workspace.path,
    mask,
    env: { ...variables, PROJECT_DIR: project.path },
    signal,
    onOutput: log,
  });
  // Also where it failed or was stopped, so that clean-up can tell the files that it left from a person's changes.
  await recordSetUpFiles(store, workspace);
  signal.throwIfAborted();
  if (error) {
    const advice = "An admin can change it in Settings → Projects.";
    throw new Refusal(
      "conflict",
      `The project's set-up command, \`${oneLine(project.setup, 100)}\`, failed. ${advice}\n${error}`,
    );
  }
}
