import type { CreateElicitationResponse } from "@agentclientprotocol/sdk/unstable";
import { z } from "zod";
import type { Question } from "../../engine/events.ts";
import { shorten } from "../../text/shorten.ts";

const MAX_FIELDS = 20;
const QUESTION_LENGTH = 16_000;

const text = z.string().nullish();
const titled = z
  .array(z.object({ const: z.string(), title: text, description: text }))
  .max(100)
  .nullish();
const choices = z.object({ enum: z.array(z.string()).max(100).nullish(), oneOf: titled, anyOf: titled });
const codexMarks = z.object({ isSecret: z.boolean().nullish(), questionId: text });

const fieldSchema = choices.extend({
  type: z.enum(["string", "number", "integer", "boolean", "array"]),
  title: text,
  description: text,
  minimum: z.number().nullish(),
  maximum: z.number().nullish(),
  items: choices.nullish(),
  _meta: z.object({ codex: codexMarks.nullish() }).nullish(),
});

const formSchema = z.object({
  message: z.string(),
  requestedSchema: z.object({
    properties: z.record(z.string(), fieldSchema).default({}),
    required: z.array(z.string()).nullish(),
  }),
});

type Field = z.infer<typeof fieldSchema>;
type Value = string | number | boolean | string[];
type Ask = (question: Question) => Promise<string | undefined>;

/** Fills in an agent's form, with one card for each of its questions. */
export async function fillForm(request: unknown, ask: Ask): Promise<CreateElicitationResponse> {
  const form = formSchema.safeParse(request).data;
  const fields = Object.entries(form?.requestedSchema.properties ?? {});
  // Answers are kept in history, which is no place for a password.
  if (!form || fields.length > MAX_FIELDS || fields.some(([, { _meta }]) => _meta?.codex?.isSecret))
    return { action: "decline" };
  if (fields.length === 0) {
    const reply = await ask({
      question: shorten(form.message, QUESTION_LENGTH),
      options: ["Yes", "No"],
      strict: true,
    });
    return reply === "Yes" ? { action: "accept", content: {} } : { action: reply ? "decline" : "cancel" };
  }

  // Claude and Codex give each choice a second field, for a person's own words. Those are typed on the same card.
  const ownWordsFor = (key: string) =>
    fields.find(([name, { _meta }]) => name === `${key}_custom` || _meta?.codex?.questionId === key)?.[0];
  const questions = fields.filter(([name]) => !fields.some(([key]) => ownWordsFor(key) === name));
  const content = new Map<string, Value>();
  for (const [index, [key, field]] of questions.entries()) {
    const ownWords = ownWordsFor(key);
    const options = optionsOf(field).map(({ label }) => label);
    const place = questions.length > 1 ? ` (${index + 1} of ${questions.length})` : "";
    const question = describe(form.message + place, field);
    const strict = options.length > 0 && field.type !== "array" && !ownWords;
    const card = { question, options: options.length > 0 ? options : undefined, strict };
    let reply = await ask(card);
    while (reply && !ownWords && readValue(field, reply) === undefined)
      reply = await ask({ ...card, question: `That answer does not fit this question.\n\n${question}` });
    if (!reply) return { action: "cancel" };
    const value = readValue(field, reply);
    content.set(value === undefined && ownWords ? ownWords : key, value ?? reply);
  }
  return { action: "accept", content: Object.fromEntries(content) };
}

function optionsOf(field: Field): { label: string; value: string | boolean; about?: string | null }[] {
  if (field.type === "boolean") return [true, false].map((value) => ({ label: value ? "Yes" : "No", value }));
  const { oneOf, anyOf, enum: plain } = field.items ?? field;
  const all = oneOf ?? anyOf ?? plain?.map((each) => ({ const: each, title: each, description: null })) ?? [];
  return all.map((each) => ({ label: each.title || each.const, value: each.const, about: each.description }));
}

function describe(message: string, field: Field): string {
  const { title, description, type, minimum, maximum } = field;
  const about = optionsOf(field).flatMap(({ label, about }) => (about ? `- **${label}:** ${about}` : []));
  const range = [minimum != null && ` from ${minimum}`, maximum != null && ` up to ${maximum}`]
    .filter(Boolean)
    .join("");
  const hints: Partial<Record<Field["type"], string>> = {
    array: "To choose several, answer with their names, separated by commas.",
    integer: `Answer with a whole number${range}.`,
    number: `Answer with a number${range}.`,
  };
  const parts = [message, [title, description].filter(Boolean).join(" · "), about.join("\n"), hints[type]];
  return shorten(parts.filter(Boolean).join("\n\n"), QUESTION_LENGTH);
}

/** Undefined where the field cannot hold this answer. */
function readValue(field: Field, answer: string): Value | undefined {
  const options = optionsOf(field);
  const chosen = (typed: string) =>
    (
      options.find(({ label }) => label === typed) ??
      options.find(({ label }) => label.toLowerCase() === typed.trim().toLowerCase())
    )?.value;
  if (field.type === "array") {
    const values = (chosen(answer) === undefined ? answer.split(",") : [answer]).map(chosen);
    return values.every((value) => typeof value === "string") ? [...new Set(values)] : undefined;
  }
  if (options.length > 0) return chosen(answer);
  if (field.type === "string") return answer;
  const number = Number(answer);
  const fits =
    number >= (field.minimum ?? -Number.MAX_VALUE) && number <= (field.maximum ?? Number.MAX_VALUE);
  return fits && (field.type === "number" || Number.isInteger(number)) ? number : undefined;
}
