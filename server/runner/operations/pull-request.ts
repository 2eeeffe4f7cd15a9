import { checkForSecrets } from "../../flow-runs/check-for-secrets.ts";
import type { Operation } from "../../flow-runs/operation.ts";
import { openPullRequest } from "../../pull-requests/open-pull-request.ts";
import { notPushed } from "../../pull-requests/publish.ts";
import { readSecrets } from "../../secrets/read-secrets.ts";
import { isTrial, topIdOf } from "../../store/flow-run.ts";
import { treeAfter } from "./changed-since.ts";

export const pullRequest: Operation<"pull_request"> = async (
  context,
  { unchanged_since: step, early, ...inputs },
) => {
  const text = (await readSecrets(context.core, context.project.id)).mask.data(inputs);
  if (early && !context.project.earlyDrafts) {
    const message = "The project does not open drafts early, so nothing was published.";
    return { status: "skipped", url: null, number: null, message };
  }
  if (isTrial(context.flowRun)) return notPushed(await context.workspace());
  const { flowRunId } = await context.workspace();
  return openPullRequest(context.core, {
    flowRunId,
    ...text,
    closes: (await context.core.flowRuns.head(topIdOf(context.flowRun))).state.issue?.number,
    ...(early && { draft: true }),
    unchangedSince: step === undefined ? undefined : { step, tree: await treeAfter(context, step) },
    signal: context.live.signal,
    checkForSecrets: (commits) => checkForSecrets(context, commits),
    record: context.record,
  });
};
