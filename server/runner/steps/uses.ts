import type { Json, StepOf } from "../../flows/flow.ts";
import type { OperationName } from "../../flows/operations.ts";
import { renderValue } from "../../flows/templates.ts";
import { endWith } from "../check-result.ts";
import { pullRequest } from "../operations/pull-request.ts";
import { saveFlowFile } from "../operations/save-flow.ts";
import type { Ending, RunContext } from "../run-context.ts";

/** An operation may be run again after a crash, so doing it twice must be harmless. */
export type Operation = (context: RunContext, inputs: Json) => Promise<Json>;

const operations: Record<OperationName, Operation> = {
  pull_request: pullRequest,
  save_flow: saveFlowFile,
};

export async function usesStep(context: RunContext, step: StepOf<"uses">): Promise<Ending> {
  const result = await operations[step.uses as OperationName](context, renderValue(step.with, context.scope));
  return endWith(context, step, result);
}
