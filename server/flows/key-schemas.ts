import { z } from "zod";
import { DURATION, durationMs, MAX_DURATION } from "./duration.ts";
import type { Json } from "./json.ts";

export const text = z.string().regex(/\S/, "must not be empty");
// What the YAML reader gives is JSON already.
export const json = z.custom<Json>();
export const values = z.record(z.string(), json);

const duration = z
  .string()
  .regex(DURATION, { error: "must be a duration with its unit, such as 90s, 10m or 1h30m", abort: true })
  .refine((value) => durationMs(value) > 0, "must be longer than zero")
  .refine((value) => durationMs(value) <= durationMs(MAX_DURATION), `must be at most ${MAX_DURATION}`);

export const agentOptions = z.record(
  z.string(),
  z.union([z.string(), z.boolean()], "must be text, true or false"),
);

export const sessionRuleSchema = z.strictObject({
  agent: text,
  operation: z.enum(["keep", "set", "restore_original"]),
  model: text.optional(),
  options: agentOptions.optional(),
});

export type SessionRule = z.infer<typeof sessionRuleSchema>;

export type Gate =
  | { contains: string }
  | { matches: string }
  | { min_words?: number; max_words?: number }
  | { command: string };

const gateSchema = z.strictObject({
  contains: z.string().min(1).optional().describe("Text that the result must hold."),
  matches: z.string().min(1).optional().describe("A regular expression that the result must match."),
  min_words: z.int().min(0).optional(),
  max_words: z.int().min(0).optional(),
  command: text.optional().describe("A shell command that must succeed."),
});

/** The keys that every step takes, also one inside `together`. */
export const keysOfAnyStep = {
  if: text.describe("A Liquid condition. Where it is false, the step is skipped."),
  retries: z.int().min(0).describe("Extra attempts after a failure. Default 0."),
  timeout: duration.describe("Such as 90s. Default 30m, and none for a question or a child flow."),
  output: json.describe("A JSON Schema that the result must meet."),
  gates: z.array(gateSchema).describe("Further checks of the result."),
};
