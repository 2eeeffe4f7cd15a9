import { publish } from "../../improve/publish.ts";
import { isTrial } from "../../store/flow-run.ts";
import type { Operation } from "../steps/uses.ts";
import { improvementOf, requireAgreement, sealedInputs, trialOf, trialResult } from "./improvement-inputs.ts";
import { parseInputs } from "./inputs.ts";
import { notPushed } from "./pull-request.ts";

const schema = sealedInputs.extend({ trial: trialResult });

export const publishImprovement: Operation = async (context, inputs) => {
  const given = parseInputs(schema, inputs);
  requireAgreement(context, "publishing");
  return isTrial(context.flowRun)
    ? notPushed(context)
    : publish(improvementOf(context, given), trialOf(given), {
        signal: context.live.signal,
        record: context.record,
      });
};
