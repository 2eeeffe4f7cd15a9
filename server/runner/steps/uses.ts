import type { Json, StepOf } from "../../flows/flow.ts";
import type { OperationName } from "../../flows/operations.ts";
import { renderValue } from "../../flows/templates.ts";
import { readSecrets } from "../../secrets/read-secrets.ts";
import { endWith } from "../check-result.ts";
import { collectEvidence } from "../operations/collect-evidence.ts";
import { describeImprovement } from "../operations/describe-improvement.ts";
import { gate } from "../operations/gate.ts";
import { publishImprovement } from "../operations/publish-improvement.ts";
import { pullRequest } from "../operations/pull-request.ts";
import { replay } from "../operations/replay.ts";
import { saveFlowFile } from "../operations/save-flow.ts";
import { trial } from "../operations/trial.ts";
import type { Ending, RunContext } from "../run-context.ts";

/** An operation may be run again after a crash, so doing it twice must be harmless. */
export type Operation = (context: RunContext, inputs: Json) => Promise<Json>;

const operations: Record<OperationName, Operation> = {
  pull_request: pullRequest,
  save_flow: saveFlowFile,
  replay,
  collect_evidence: collectEvidence,
  gate,
  describe_improvement: describeImprovement,
  trial,
  publish_improvement: publishImprovement,
};

export async function usesStep(context: RunContext, step: StepOf<"uses">): Promise<Ending> {
  // An operation quotes files, git and forges, whose text has passed through no mask.
  const { mask } = await readSecrets(context.core, context.project.id);
  try {
    const result = await operations[step.uses as OperationName](
      context,
      renderValue(step.with, context.scope),
    );
    return await endWith(context, step, mask.data(result));
  } catch (error) {
    if (error instanceof Error) error.message = mask.text(error.message);
    throw error;
  }
}
