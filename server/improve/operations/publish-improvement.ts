import { checkForSecrets } from "../../flow-runs/check-for-secrets.ts";
import type { Operation } from "../../flow-runs/operation.ts";
import { notPushed } from "../../pull-requests/publish.ts";
import { isTrial } from "../../store/flow-run.ts";
import { publish } from "../publish.ts";
import { improvementOf, requireAgreement, trialOf } from "./improvement-inputs.ts";

export const publishImprovement: Operation<"publish_improvement"> = async (context, given) => {
  requireAgreement(context, "publishing");
  return isTrial(context.flowRun)
    ? notPushed(await context.workspace())
    : publish(improvementOf(context, given), trialOf(given), {
        signal: context.live.signal,
        checkForSecrets: (commits) => checkForSecrets(context, commits),
        record: context.record,
      });
};
