import { z } from "zod";
import type { Operation } from "../../flow-runs/operation.ts";
import { gates } from "../gates/gates.ts";
import { improvementOf } from "./improvement-inputs.ts";

const REPAIRS = 1;
const PROBLEMS_SHOWN = 30;

const earlierResult = z.object({ repairs: z.int() }).catch({ repairs: 0 });

/** The first time that a gate does not pass, its result asks for a repair. The second time, its step fails. */
export const gate: Operation<"gate"> = async (context, inputs) => {
  const { check, proposal, ...sealed } = inputs;
  const verdict: { problems: string[]; seal?: string } = await gates[check](
    improvementOf(context, sealed),
    proposal,
  );
  const problems = verdict.problems.slice(0, PROBLEMS_SHOWN);
  const { repairs } = earlierResult.parse(context.scope.steps[context.flowRun.state.step]?.result);
  const passed = problems.length === 0;
  if (!passed && repairs >= REPAIRS)
    throw new Error(`the ${check} gate did not pass, and has had its one repair\n${problems.join("\n")}`);
  return { passed, problems, repairs: passed ? repairs : repairs + 1, seal: verdict.seal ?? null };
};
