import type { Operation } from "../../flow-runs/operation.ts";
import { passedImprovement } from "../gates/gates.ts";
import { cardText } from "../review-text.ts";
import { improvementOf, trialOf } from "./improvement-inputs.ts";

const OFFERED_TRIALS = 3;

export const describeImprovement: Operation<"describe_improvement"> = async (context, given) => {
  const passed = await passedImprovement(improvementOf(context, given));
  const ids = [...new Set(passed.proposal.evidence.map(({ flow_run }) => flow_run))].slice(0, OFFERED_TRIALS);
  return { text: cardText(passed, trialOf(given), { ids, budget: given.budget }), flow_runs: ids };
};
