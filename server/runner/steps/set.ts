import type { StepOf } from "../../flows/flow.ts";
import { renderValue } from "../../flows/templates.ts";
import { endWith } from "../check-result.ts";
import type { Ending, RunContext } from "../run-context.ts";

export async function setStep(context: RunContext, step: StepOf<"set">): Promise<Ending> {
  return endWith(context, step, renderValue(step.set, context.scope));
}
