import { Blocked, type Operation, StillWaiting } from "../../flow-runs/operation.ts";
import { type OperationName, parseInputs } from "../../flows/operations.ts";
import type { StepOf } from "../../flows/step-kinds.ts";
import { renderValue } from "../../flows/templates.ts";
import { improveOperations } from "../../improve/operations/operations.ts";
import { readSecrets } from "../../secrets/read-secrets.ts";
import { endWith } from "../check-result.ts";
import { addToBacklog } from "../operations/add-to-backlog.ts";
import { changedSince } from "../operations/changed-since.ts";
import { describeWork } from "../operations/describe-work.ts";
import { merge } from "../operations/merge.ts";
import { pullRequest } from "../operations/pull-request.ts";
import { saveFlowFile } from "../operations/save-flow.ts";
import { checkOutPullRequest, updateBranch } from "../operations/update-branch.ts";
import { watchPullRequest } from "../operations/watch-pull-request.ts";
import type { Ending, RunContext } from "../run-context.ts";

const operations: { [Name in OperationName]: Operation<Name, RunContext> } = {
  pull_request: pullRequest,
  changed_since: changedSince,
  add_to_backlog: addToBacklog,
  describe_work: describeWork,
  update_branch: updateBranch,
  check_out_pull_request: checkOutPullRequest,
  watch_pull_request: watchPullRequest,
  merge,
  save_flow: saveFlowFile,
  ...improveOperations,
};

export async function usesStep(context: RunContext, step: StepOf<"uses">): Promise<Ending> {
  // An operation quotes files, git and forges, whose text has passed through no mask.
  const { mask } = await readSecrets(context.core, context.project.id);
  const inputs = parseInputs(step.uses, renderValue(step.with, context.scope));
  context.live.signal.throwIfAborted();
  try {
    const result = await operations[step.uses](context, inputs as never);
    return await endWith(context, step, mask.data(result));
  } catch (error) {
    if (error instanceof StillWaiting) return { outcome: "waiting", waiting: mask.data(error.waiting) };
    if (error instanceof Blocked)
      return { outcome: "failed", error: mask.text(error.message), blocked: true };
    throw error;
  }
}
