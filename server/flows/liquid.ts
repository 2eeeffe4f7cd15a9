import { defaultOperators, type FilterImplOptions, Liquid, LiquidError, toValue } from "liquidjs";
import { messageOf } from "../errors.ts";
import { quoteLines } from "../text/quoting.ts";
import { budgetOf, checkSearch, MAX_VALUE_SIZE, TOO_LARGE } from "./template-budget.ts";

type Filter = Extract<FilterImplOptions, (...args: never[]) => unknown>;

/** Liquid alone would print "[object Object]", and run a list's items together. */
function asText(input: unknown): string {
  const value = toValue(input);
  if (value === null || value === undefined) return "";
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

const contains = defaultOperators.contains as (text: unknown, wanted: unknown) => boolean;

export const liquid = new Liquid({
  strictVariables: true,
  strictFilters: true,
  lenientIf: true,
  groupedExpressions: true,
  operators: {
    ...defaultOperators,
    contains(text: unknown, wanted: unknown) {
      checkSearch(text, wanted);
      return contains(text, wanted);
    },
  },
  templates: {},
});

// The first four work on files, and `echo` adds nothing to `{{ }}`.
for (const tag of ["include", "render", "layout", "block", "echo"]) delete liquid.tags[tag];
liquid.registerFilter("raw", (value) => value);
liquid.registerFilter("quote", function (value) {
  const text = asText(value);
  this.context.memoryLimit.use(text.length);
  return quoteLines(text);
});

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

for (const [name, filter] of Object.entries(liquid.filters as Record<string, Filter>)) {
  const searches = /^(split|remove|replace)/.test(name);
  const indents = /^(json|inspect)/.test(name);
  liquid.registerFilter(name, function* (value, ...args) {
    const budget = budgetOf(this.context);
    if (searches) checkSearch(asText(value), asText(args[0]));
    if (indents && args[0]) {
      const { items, depth } = budget.measure(value);
      budget.check(items * depth * Math.min(10, Number(args[0]) || 10));
    }
    const result: unknown = yield filter.call(this, value, ...args);
    // Liquid counts only a list's own items, however much each of them holds.
    budget.check(budget.measure(result).size);
    return result;
  });
}

// All that is printed passes through here. Liquid would not count it, such as plain text in a loop or in `capture`.
const renderTemplates = liquid.renderer.renderTemplates.bind(liquid.renderer);
liquid.renderer.renderTemplates = (templates, context, emitter) =>
  renderTemplates(
    templates,
    context,
    emitter ?? {
      buffer: "",
      write(value) {
        const text = asText(value);
        budgetOf(context).use(text.length);
        if (this.buffer.length + text.length > MAX_VALUE_SIZE) throw new Error(TOO_LARGE);
        this.buffer += text;
      },
    },
  );

/** A condition or a `for_each` may be written bare or inside `{{ }}`. */
export function bareExpression(expression: string): string {
  const text = expression.trim();
  return text.startsWith("{{") && text.endsWith("}}") ? text.slice(2, -2).trim() : text;
}

/** Liquid's message without its own position, which counts from the template and not from the file. */
export function liquidMessage(error: unknown): string {
  return LiquidError.is(error) ? error.message.replace(/, line:\d+, col:\d+$/, "") : messageOf(error);
}
