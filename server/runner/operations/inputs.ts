import { z } from "zod";
import type { Json } from "../../flows/flow.ts";

/** Checks an operation's filled-in `with`. A template that came to nothing counts as left out. */
export function parseInputs<Schema extends z.ZodType>(schema: Schema, inputs: Json): z.infer<Schema> {
  const given = Object.fromEntries(Object.entries(inputs ?? {}).filter(([, value]) => value !== null));
  const parsed = schema.safeParse(given);
  if (parsed.success) return parsed.data;
  throw new Error(`its \`with\` is not valid\n${z.prettifyError(parsed.error)}`);
}
