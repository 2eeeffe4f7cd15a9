import { z } from "zod";
import type { OperationContext } from "../../flow-runs/operation.ts";
import { Improvement, type Seals } from "../improvement.ts";
import { trialOutcomeSchema } from "../trial.ts";

/** The result of a `trial` step, with the seal of the edit that it tried. */
const trialResult = z.object({ edit: z.string(), items: z.array(trialOutcomeSchema) }).optional();

type Sealed = { seals: Seals };

export function improvementOf({ core, flowRun, live }: OperationContext, { seals }: Sealed): Improvement {
  return new Improvement(core, flowRun.id, seals, live.signal);
}

/** A trial of an earlier edit says nothing about this one. */
export function trialOf({ seals, ...inputs }: Sealed & { trial?: unknown }) {
  const trial = trialResult.parse(inputs.trial);
  return trial && trial.edit === seals.edit ? trial.items : [];
}

/** What runs for real or leaves the machine comes only after a person has answered. */
export function requireAgreement({ flowRun: { state, flow } }: OperationContext, what: string): void {
  const asked = flow.steps.some(
    ({ id, kind }) => kind === "ask" && typeof state.outcomes.get(id)?.result === "string",
  );
  if (!asked || !state.settled?.action)
    throw new Error(`${what} needs a person's approval. Put an \`ask\` step before it.`);
}
