import {
  Liquid,
  LiquidError,
  type Template,
  type Token,
  Tokenizer,
  TypeGuards,
  toValueSync,
  Value,
} from "liquidjs";
import { quote, suggest } from "../../text/wording.ts";
import { bareExpression, liquid, liquidMessage } from "../liquid.ts";

/** A name that a template reads, up to its first computed part: `steps.a.result[i]` is steps, a, result. */
type Reference = {
  names: string[];
  offset: number;
  /** The literal after `==` or `!=`, where one follows. */
  comparedWith?: string | number;
};

export type Inspection = { references: Reference[]; problems: { message: string; offset: number }[] };

// It parses past an unknown filter, so that the rest of the template is checked too.
const parser = new Liquid({ groupedExpressions: true, templates: {} });
for (const tag of Object.keys(parser.tags)) if (!liquid.tags[tag]) delete parser.tags[tag];

const OPERATORS = "compare with ==, !=, <, >, <=, >= or contains, and join with and, or and not";

export function inspectTemplate(template: string): Inspection {
  const found: Inspection = { references: [], problems: [] };
  const assigned = new Set<string>();
  const walk = (parts: Template[], loopNames: string[]): void => {
    for (const part of parts) {
      const from = found.references.length;
      for (const argument of part.arguments?.() ?? []) {
        if (argument instanceof Value) inspectValue(argument, found);
        else inspectToken(argument, found);
      }
      const own = found.references.splice(from);
      for (const each of own) if (!loopNames.includes(each.names[0] ?? "")) found.references.push(each);
      for (const name of part.localScope?.() ?? []) assigned.add(name.content);
      if (part.children)
        walk(toValueSync(part.children(false, true)), [...loopNames, ...(part.blockScope?.() ?? [])]);
    }
  };
  try {
    walk(parser.parse(template), []);
  } catch (error) {
    found.problems.push({ message: explain(error), offset: LiquidError.is(error) ? error.token.begin : 0 });
  }
  return { ...found, references: found.references.filter(({ names }) => !assigned.has(names[0] ?? "")) };
}

export function inspectExpression(expression: string): Inspection {
  const found: Inspection = { references: [], problems: [] };
  const bare = bareExpression(expression);
  const begin = expression.indexOf(bare);
  const tokenizer = new Tokenizer(expression, undefined, undefined, [begin, begin + bare.length], true);
  try {
    if (/^\{[{%]/.test(bare)) throw new Error("write one expression here, without {{ }} or {% %}");
    inspectValue(new Value(tokenizer.readFilteredValue(), parser), found);
    if (!tokenizer.end()) throw new Error(`unexpected ${quote(tokenizer.remaining())}`);
  } catch (error) {
    found.problems.push({
      message: explain(error),
      offset: begin,
    });
  }
  return found;
}

function explain(error: unknown): string {
  const message = liquidMessage(error);
  if (message.startsWith("Maximum call stack")) return "this is nested too deeply";
  if (message.startsWith('expected "|" before filter')) return `this expression is malformed; ${OPERATORS}`;
  if (/^unexpected character|^expected ":" after filter/.test(message)) {
    return "a filter is malformed; write it as in `x | plus: 1`, and in a comparison as in `(x | size) > 1`";
  }
  if (message.startsWith("invalid value expression")) return "an expression is missing or malformed here";
  const tag = /^tag "(.*)" not found/.exec(message)?.[1];
  if (tag === undefined) return message.slice(0, 200);
  if (/^(end|els|when)/.test(tag)) return `{% ${tag} %} is misspelt, or has no tag that opens it`;
  return `unknown tag ${quote(tag)}${suggest(tag, Object.keys(parser.tags))}`;
}

type Filtered = { initial: Value["initial"]; filters: Pick<Value["filters"][number], "name" | "args">[] };

function inspectValue({ initial: { postfix }, filters }: Filtered, found: Inspection): void {
  // Liquid itself accepts `a ==` and `a b` without an error.
  let operands = 0;
  let sound = true;
  for (const token of postfix) {
    if (!TypeGuards.isOperatorToken(token)) operands += 1;
    else if (token.operator !== "not") operands -= 1;
    sound &&= operands > 0;
  }
  const [first] = postfix;
  if (!first) return;
  if (!sound || operands !== 1) {
    found.problems.push({ message: `this expression is malformed; ${OPERATORS}`, offset: first.begin });
    return;
  }
  for (const [index, token] of postfix.entries()) {
    const next = found.references.length;
    inspectToken(token, found);
    const reference = found.references[next];
    if (reference?.offset !== token.begin || found.references.length > next + 1) continue;
    reference.comparedWith = comparedLiteral(postfix[index + 1], postfix[index + 2]);
  }
  for (const { name, args } of filters) {
    if (!liquid.filters[name]) {
      const message = `unknown filter ${quote(name)}${suggest(name, Object.keys(liquid.filters))}`;
      found.problems.push({
        message,
        offset: first.input.indexOf(name, first.input.indexOf("|", first.end)),
      });
    }
    for (const argument of args) inspectToken(Array.isArray(argument) ? argument[1] : argument, found);
  }
}

function comparedLiteral(
  operand: Token | undefined,
  operator: Token | undefined,
): string | number | undefined {
  if (!TypeGuards.isOperatorToken(operator) || !["==", "!="].includes(operator.operator)) return undefined;
  return TypeGuards.isQuotedToken(operand) || TypeGuards.isNumberToken(operand) ? operand.content : undefined;
}

function inspectToken(token: Token | undefined, found: Inspection): void {
  if (TypeGuards.isFilteredValueToken(token)) inspectValue(token, found);
  else if (TypeGuards.isRangeToken(token)) for (const end of [token.lhs, token.rhs]) inspectToken(end, found);
  else if (TypeGuards.isQuotedToken(token)) {
    const text = token.getText();
    if (text.length > 1 && text.at(-1) === text[0]) return;
    found.problems.push({ message: "this quote is not closed", offset: token.begin });
  } else if (TypeGuards.isPropertyAccessToken(token)) {
    const names: string[] = [];
    for (const part of token.props) {
      if (!TypeGuards.isWordToken(part) && !TypeGuards.isQuotedToken(part)) break;
      names.push(part.content);
    }
    if (!token.variable && names.length > 0) found.references.push({ names, offset: token.begin });
    for (const part of [token.variable, ...token.props]) inspectToken(part, found);
  }
}
