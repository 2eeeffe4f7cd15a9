import { passedImprovement } from "../../improve/gates/gates.ts";
import { cardText } from "../../improve/review-text.ts";
import type { Operation } from "../steps/uses.ts";
import { improvementOf, sealedInputs, trialBudget, trialOf, trialResult } from "./improvement-inputs.ts";
import { parseInputs } from "./inputs.ts";

const OFFERED_TRIALS = 3;

const schema = sealedInputs.extend({ budget: trialBudget, trial: trialResult });

export const describeImprovement: Operation = async (context, inputs) => {
  const given = parseInputs(schema, inputs);
  const passed = await passedImprovement(improvementOf(context, given));
  const ids = [...new Set(passed.proposal.evidence.map(({ flow_run }) => flow_run))].slice(0, OFFERED_TRIALS);
  return { text: cardText(passed, trialOf(given), { ids, budget: given.budget }), flow_runs: ids };
};
