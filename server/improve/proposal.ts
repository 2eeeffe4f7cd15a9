import { z } from "zod";
import { entriesOf } from "../flows/check/draft.ts";
import { flowJsonSchema } from "../flows/flow-schema.ts";
import type { Json } from "../flows/json.ts";
import { type ParsedFlow, parseFlow } from "../flows/parse-flow.ts";
import { promptsFrom } from "../flows/prompt-files.ts";
import { YamlFile } from "../flows/yaml/yaml-file.ts";
import { signalNames } from "./signals.ts";

const text = z.string().trim().min(1).max(2000);
const name = z.string().max(200);
const share = z.number().min(0).max(1);
const json = z.custom<Json>((value) => value !== undefined, "is missing");

/** What the analysing agent reports. A structure edit's `value` is as in the file, or null to remove the field. */
export const proposalSchema = z.strictObject({
  target: name,
  diagnosis: text,
  evidence: z
    .array(z.strictObject({ flow_run: z.int(), observation: text }))
    .min(1)
    .max(20),
  prompt_edits: z.array(z.strictObject({ step: name, text: z.string() })).max(20),
  structure_edits: z.array(z.strictObject({ step: name, field: name, value: json })).max(40),
  new_steps: z
    .array(z.strictObject({ step: name, after: name, fields: z.record(name, json) }))
    .max(5)
    .default([]),
  hypothesis: z.strictObject({
    before: text,
    after: text,
    metric: z.enum(signalNames),
    expected: share,
    falsified_if: share,
  }),
});

export type Proposal = z.infer<typeof proposalSchema>;

/** The flow that the file becomes when exactly the proposal is applied to it. */
export function applyProposal(
  { source, prompts: copies }: { source: string; prompts?: Record<string, string> },
  proposal: Proposal,
): ParsedFlow {
  const file = entriesOf(new YamlFile(source, flowJsonSchema()).data);
  const steps = Object.entries(entriesOf(file.steps)).map(([id, step]) => ({
    id,
    fields: new Map(Object.entries(entriesOf(step))),
  }));
  for (const { step, after, fields } of proposal.new_steps) {
    const at = steps.findIndex(({ id }) => id === after) + 1;
    steps.splice(at, 0, { id: step, fields: new Map(Object.entries(fields)) });
  }
  const prompts = proposal.prompt_edits.map(({ step, text }) => ({ step, field: "prompt", value: text }));
  for (const { step, field, value } of [...prompts, ...proposal.structure_edits]) {
    const fields = steps.find(({ id }) => id === step)?.fields;
    if (value === null) fields?.delete(field);
    else fields?.set(field, value);
  }
  const edited = Object.fromEntries(steps.map(({ id, fields }) => [id, Object.fromEntries(fields)]));
  return parseFlow(JSON.stringify({ ...file, steps: edited }), promptsFrom(copies));
}
