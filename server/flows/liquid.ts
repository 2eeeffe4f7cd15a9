import { type FilterImplOptions, Liquid, LiquidError, toValue } from "liquidjs";
import { messageOf } from "../errors.ts";

type Filter = Extract<FilterImplOptions, (...args: never[]) => unknown>;

/** Liquid alone would print "[object Object]", and run a list's items together. */
function asText(input: unknown): string {
  const value = toValue(input);
  if (value === null || value === undefined) return "";
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

const print: Filter = function (value) {
  const text = asText(value);
  this.context.memoryLimit.use(text.length);
  return text;
};

export const liquid = new Liquid({
  strictVariables: true,
  strictFilters: true,
  lenientIf: true,
  groupedExpressions: true,
  outputEscape: print,
  renderLimit: 2000,
  templates: {},
});

// The first four read files. The others print without going through `print`.
for (const tag of ["include", "render", "layout", "block", "echo"]) delete liquid.tags[tag];
liquid.registerFilter("raw", (value) => value);

function prepareInput(name: string, prepare: (value: unknown) => unknown): void {
  const filter = liquid.filters[name] as Filter;
  liquid.registerFilter(name, function (value, ...args) {
    return filter.call(this, prepare(value), ...args.map(structureAsText));
  });
}

function structureAsText(value: unknown): unknown {
  return typeof value === "object" && value !== null ? asText(value) : value;
}

const textFilters = `append prepend upcase downcase capitalize strip lstrip rstrip strip_newlines split
  remove remove_first remove_last replace replace_first replace_last truncate truncatewords escape url_encode`;
for (const name of textFilters.split(/\s+/)) prepareInput(name, structureAsText);
prepareInput("join", (list) => (Array.isArray(list) ? list.map(structureAsText) : structureAsText(list)));

/** A condition or a `for_each` may be written bare or inside `{{ }}`. */
export function bareExpression(expression: string): string {
  const text = expression.trim();
  return text.startsWith("{{") && text.endsWith("}}") ? text.slice(2, -2).trim() : text;
}

/** Liquid's message without its own position, which counts from the template and not from the file. */
export function liquidMessage(error: unknown): string {
  return LiquidError.is(error) ? error.message.replace(/, line:\d+, col:\d+$/, "") : messageOf(error);
}
