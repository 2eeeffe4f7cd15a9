import { z } from "zod";
import { openPullRequest } from "../../pull-requests/open-pull-request.ts";
import type { PullRequestResult } from "../../pull-requests/publish.ts";
import { readSecrets } from "../../secrets/read-secrets.ts";
import { isTrial } from "../../store/flow-run.ts";
import type { RunContext } from "../run-context.ts";
import type { Operation } from "../steps/uses.ts";
import { parseInputs } from "./inputs.ts";

const schema = z.object({
  title: z.string(),
  body: z.string().optional(),
  base: z.string().optional(),
  draft: z.boolean().optional(),
});

/** A live trial goes on as a flow does in a repository with no forge. */
export async function notPushed(context: RunContext): Promise<PullRequestResult> {
  const { branch } = await context.workspace();
  const message = "This is a live trial, so nothing was pushed.";
  return { status: "no_forge", url: null, number: null, branch: branch ?? "", message };
}

export const pullRequest: Operation = async (context, inputs) => {
  const text = (await readSecrets(context.core, context.project.id)).mask.data(parseInputs(schema, inputs));
  if (isTrial(context.flowRun)) return notPushed(context);
  const { flowRunId } = await context.workspace();
  return openPullRequest(context.core, {
    flowRunId,
    ...text,
    signal: context.live.signal,
    record: context.record,
  });
};
