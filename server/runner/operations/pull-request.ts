import { z } from "zod";
import { openPullRequest } from "../../workspace/open-pull-request.ts";
import type { Operation } from "../steps/uses.ts";
import { parseInputs } from "./inputs.ts";

const schema = z.object({
  title: z.string(),
  body: z.string().optional(),
  base: z.string().optional(),
  draft: z.boolean().optional(),
});

export const pullRequest: Operation = async (context, inputs) => {
  const text = parseInputs(schema, inputs);
  const { flowRunId } = await context.workspace();
  return openPullRequest(context.core, { flowRunId, ...text });
};
