import { z } from "zod";
import { Improvement } from "../../improve/improvement.ts";
import { trialOutcomeSchema } from "../../improve/trial.ts";
import type { RunContext } from "../run-context.ts";

const seal = z.string().nullish();

/** What every operation after `collect_evidence` takes: the seals that earlier steps gave. */
export const sealedInputs = z.object({ seals: z.object({ evidence: seal, proposal: seal, edit: seal }) });

export const trialBudget = z.object({ usd: z.number().positive(), minutes: z.number().positive() });

/** The result of a `trial` step, with the seal of the edit that it tried. */
export const trialResult = z.object({ edit: z.string(), items: z.array(trialOutcomeSchema) }).optional();

type Sealed = z.infer<typeof sealedInputs>;

export function improvementOf({ core, flowRun }: RunContext, { seals }: Sealed): Improvement {
  return new Improvement(core, flowRun.id, seals);
}

/** A trial of an earlier edit says nothing about this one. */
export function trialOf({ seals, trial }: Sealed & { trial?: z.infer<typeof trialResult> }) {
  return trial && trial.edit === seals.edit ? trial.items : [];
}

/** What runs for real or leaves the machine comes only after a person has answered. */
export function requireAgreement({ flowRun: { state, flow } }: RunContext, what: string): void {
  const asked = flow.steps.some(({ id, kind }) => kind === "ask" && state.outcomes.get(id)?.error === null);
  if (!asked || !state.settled?.action)
    throw new Error(`${what} needs a person's word. Put an \`ask\` step before it.`);
}
