import { Context, isTruthy, Output, Parser, type Template, toValue, toValueSync, Value } from "liquidjs";
import { LRUCache } from "lru-cache";
import { quote } from "../text/wording.ts";
import type { Scope } from "./flow.ts";
import type { Json } from "./json.ts";
import { bareExpression, liquid, liquidMessage } from "./liquid.ts";
import { budgetOf, TemplateBudget, TOO_LARGE, TOO_SLOW } from "./template-budget.ts";
import { withinTimeLimit } from "./time-limit.ts";

/** `whole` is there when the template is exactly one `{{ expression }}`. */
type Compiled = { parts: Template[]; whole?: Value };

// `liquid.parse` would make a new parser for each template.
const parser = new Parser(liquid);

const cacheSize = {
  max: 5000,
  maxSize: 8_000_000,
  sizeCalculation: (_: unknown, source: string) => source.length + 1,
};
const templates = new LRUCache<string, Compiled>({ ...cacheSize, memoMethod: compile });
const expressions = new LRUCache<string, Value>({
  ...cacheSize,
  memoMethod: (expression) => new Value(bareExpression(expression), liquid),
});

const TIME_LIMIT_MS = 2000;
/** These read their input once. */
const PLAIN_FILTERS = `default plus minus times divided_by modulo abs round size first last
  append prepend upcase downcase strip quote`
  .split(/\s+/)
  .join("|");
/** Anything that can loop. A short template with none of it is filled without the timer, which costs more than it does. */
const MAY_BE_SLOW = new RegExp(
  String.raw`\{%(?!-?\s*(if|elsif|else|endif|unless|endunless)\b)|\.\.|contains|\|(?!\s*(${PLAIN_FILTERS})\b)|^.{200}`,
  "s",
);
/** The templates of one run share a scope, and so share the time limit. */
const timeSpent = new WeakMap<Scope, number>();

function compile(template: string): Compiled {
  const parts = parser.parse(template);
  const [first] = parts;
  return { parts, whole: parts.length === 1 && first instanceof Output ? first.value : undefined };
}

export function isTemplate(text: string): boolean {
  return text.includes("{{") || text.includes("{%");
}

export function renderText(template: string, scope: Scope): string {
  if (!isTemplate(template)) return template;
  return fill(template, templates, scope, print);
}

/** Renders every text inside the value. One that is exactly `{{ expression }}` keeps its type. */
export function renderValue(value: Json, scope: Scope, budget = new TemplateBudget(scope)): Json {
  if (typeof value === "string") {
    if (!isTemplate(value)) return value;
    const render = (compiled: Compiled, context: Context) =>
      compiled.whole ? compute(compiled.whole, context) : print(compiled, context);
    return fill(value, templates, scope, render, budget);
  }
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map((item) => renderValue(item, scope, budget));
  const rendered = { ...value };
  for (const key in value) rendered[key] = renderValue(value[key] ?? null, scope, budget);
  return rendered;
}

export function holds(condition: string, scope: Scope): boolean {
  return fill(condition, expressions, scope, (expression, context) =>
    isTruthy(toValueSync(expression.value(context, true)), context),
  );
}

export function evaluate(expression: string, scope: Scope): Json {
  return fill(expression, expressions, scope, compute);
}

function print({ parts }: Compiled, context: Context): string {
  return toValueSync(liquid.renderer.renderTemplates(parts, context));
}

function compute(expression: Value, context: Context): Json {
  const value = toValue(toValueSync(expression.value(context, false))) ?? null;
  if (typeof value === "number" && !Number.isFinite(value)) throw new Error(`the result is ${value}`);
  const budget = budgetOf(context);
  budget.use(budget.measure(value).size);
  return value as Json;
}

function fill<Parsed, Result extends Json>(
  source: string,
  cache: { memo(source: string): Parsed },
  scope: Scope,
  work: (parsed: Parsed, context: Context) => Result,
  budget = new TemplateBudget(scope),
): Result {
  try {
    const parsed = cache.memo(source);
    const memoryLimit = budget as unknown as Context["memoryLimit"];
    const context = new Context(scope, liquid.options, { sync: true }, { liquid, memoryLimit });
    return MAY_BE_SLOW.test(source) ? timed(scope, () => work(parsed, context)) : work(parsed, context);
  } catch (error) {
    throw new Error(`Cannot fill in ${quote(source.trim())}: ${explain(liquidMessage(error))}`);
  }
}

function timed<Result extends Json>(scope: Scope, work: () => Result): Result {
  const spent = timeSpent.get(scope) ?? 0;
  const began = performance.now();
  const result = withinTimeLimit(work, Math.max(1, Math.ceil(TIME_LIMIT_MS - spent)));
  if (result === undefined) throw new Error(TOO_SLOW);
  timeSpent.set(scope, spent + performance.now() - began);
  return result;
}

function explain(message: string): string {
  if (message.startsWith("Invalid string length")) return TOO_LARGE;
  return message.replace(
    /^undefined variable: (.*)/s,
    "$1 does not exist. If it may be missing, add `| default: …` or test it with {% if %}",
  );
}
