import type { Flow, Json } from "../flows/flow.ts";
import { limits } from "../limits.ts";
import { firstLine, oneLine } from "../text/shorten.ts";

type Titled = { name: string; flow: Flow; state: { title?: string; args: Record<string, Json> } };

/** The argument that says what a flow run is about: the first required text, or else the first text. */
export function mainArgumentOf({ args }: Pick<Flow, "args">): string | undefined {
  const texts = Object.entries(args).filter(([, { type }]) => type === "string");
  return (texts.find(([, { required }]) => required) ?? texts[0])?.[0];
}

/** The title that it was given, or else one from its arguments or its flow. */
export function titleOf({ name, flow, state: { title, args } }: Titled): string {
  if (title) return title;
  const given = Object.entries(flow.args)
    .filter(([key, argument]) => args[key] !== argument.default)
    .toSorted(([, a], [, b]) => Number(b.required) - Number(a.required))
    .map(([key]) => args[key]);
  const text = given.find((value) => typeof value === "string" && value.trim());
  const number = given.find((value) => typeof value === "number");
  const line = typeof text === "string" ? firstLine(text).replace(/^#+\s+/, "") : undefined;
  return (
    oneLine(line ?? (number === undefined ? flow.description : `${name} ${number}`), limits.title) || name
  );
}
