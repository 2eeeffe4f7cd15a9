import type { Flow } from "../flows/flow.ts";
import type { Json } from "../flows/json.ts";
import { limits } from "../limits.ts";
import { firstLine, oneLine } from "../text/shorten.ts";

type Titled = { flow: Flow; state: { title?: string; args: Record<string, Json> } };

/** The argument that says what a flow run is about: the first required text, or else the first text. */
export function mainArgumentOf({ args }: Pick<Flow, "args">): string | undefined {
  const texts = Object.entries(args).filter(([, { type }]) => type === "string");
  return (texts.find(([, { required }]) => required) ?? texts[0])?.[0];
}

export const titleFrom = (text: string) => oneLine(firstLine(text).replace(/^#+\s+/, ""), limits.title);

/** The title that it was given, or else one from its arguments or its flow. */
export function titleOf({ flow, state: { title, args } }: Titled): string {
  if (title) return title;
  const given = Object.entries(flow.args)
    .filter(([key, argument]) => args[key] !== argument.default)
    .toSorted(([, a], [, b]) => Number(b.required) - Number(a.required))
    .map(([key]) => ({ key, value: args[key] }));
  const text = given.find(({ value }) => typeof value === "string" && value.trim())?.value;
  const number = given.find(({ value }) => typeof value === "number");
  if (typeof text === "string") return titleFrom(text);
  return oneLine(flow.description + (number ? ` (${number.key} ${number.value})` : ""), limits.title);
}
