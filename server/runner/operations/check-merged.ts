import { hash } from "node:crypto";
import { WorkProblem } from "../../landing/work-problem.ts";
import { applyChanges } from "../../workspace/work/apply-changes.ts";
import { snapshot } from "../../workspace/work/find-work.ts";
import type { Work } from "../../workspace/work/save-work.ts";
import { updateWorkspace, type Worktree } from "../../workspace/workspace.ts";
import type { RunContext } from "../run-context.ts";
import { runShell } from "../shell.ts";
import { priorities } from "../slots.ts";

/** Runs the check on the work as it would be merged, unless it has passed on exactly these files. */
export async function checkMerged(
  context: RunContext,
  worktree: Worktree,
  work: Work,
  check: string,
  base: string,
) {
  const { core, live, log } = context;
  const checked = hash("sha256", `${work.tree} ${check}`, "base64url");
  if (worktree.checked === checked) return;
  // Others wait for this one's turn to end, so it goes before new steps.
  await live.clock.without(() => live.takeSlot(priorities.allowed));
  log.write({ type: "note", text: `Checking the work together with ${base}: ${check}\n` });
  const { error } = await runShell(context, check, {}).finally(() => live.freeSlot());
  // What the check wrote is no part of the work.
  const files = await snapshot(core, worktree.flowRunId);
  if (files && files !== work.commit)
    await applyChanges(core, worktree, files, [{ from: files, to: work.commit }]);
  live.signal.throwIfAborted();
  if (error) throw new WorkProblem(`The check fails on the work together with ${base}: ${error}`);
  await updateWorkspace(core, worktree, { checked });
}
