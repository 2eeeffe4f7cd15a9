import { quote as shellQuote, split } from "shlex";
import { messageOf, Refusal } from "../errors.ts";
import { inexactNumber, parseExactJson } from "../text/exact-json.ts";
import { booleanOf, quote, suggest } from "../text/wording.ts";
import { inspectArguments } from "./arguments.ts";
import type { Argument, Flow } from "./flow.ts";
import type { Json } from "./json.ts";

type NamedFlow = { name: string; args: Flow["args"] };

/** Ready to start when there are no `problems` and nothing is `missing`. */
export type FlowCommand = {
  /** The flow's full name, or null when the command names none. */
  flow: string | null;
  /** The values that were understood, and the defaults. */
  args: Record<string, Json>;
  problems: string[];
  /** Required arguments that were not given. They are not among the `problems`. */
  missing: string[];
};

const USAGE = "name a flow, as in /flow NAME key=value";
const MAX_LINE = 200_000;

/** Reads `/flow NAME key=value …`. The `/flow` may be left out. */
export function parseFlowCommand(line: string, flows: readonly NamedFlow[]): FlowCommand {
  if (line.length > MAX_LINE) return refused("the command is too long");
  let words: string[];
  try {
    words = split(straightenQuotes(line.trim()));
  } catch {
    return refused(`a quote is not closed, or the line ends in \\; write an apostrophe as in task="don't"`);
  }
  return parseFlowWords(words[0]?.toLowerCase() === "/flow" ? words.slice(1) : words, flows);
}

/** The same for words that a shell has split already: the name, then each `key=value`. */
export function parseFlowWords(words: readonly string[], flows: readonly NamedFlow[]): FlowCommand {
  const [typed, ...pairs] = words;
  if (!typed) return refused(USAGE);
  const flow = pickFlow(typed.toLowerCase(), flows);
  if (typeof flow === "string") return refused(flow);

  const given = new Map<string, Json>();
  const named = new Set<string>();
  const problems: string[] = [];
  for (const pair of pairs) {
    const [, name = "", text] = /^([^=]*)(?:=(.*))?$/s.exec(pair) ?? [];
    const type = Object.hasOwn(flow.args, name) ? flow.args[name]?.type : undefined;
    if (type && named.has(name)) problems.push(`${name} is given twice`);
    else if (text !== undefined) {
      try {
        const value = valueFromText(type ?? "string", text);
        if (value === undefined)
          problems.push(`${name} must be JSON, in single quotes, as in ${name}='{"a": 1}'`);
        else given.set(name, value);
      } catch (error) {
        problems.push(`${name}: ${messageOf(error)}`);
      }
    } else if (type === "bool") given.set(name, true);
    else if (type) problems.push(`${name} needs a value, as in ${name}=…`);
    else problems.push(`${quote(pair)} is not key=value; put a value that has spaces in quotes`);
    named.add(name);
  }

  const inspected = inspectArguments(flow, Object.fromEntries(given));
  const missing: string[] = [];
  for (const { name, kind, message } of inspected.problems) {
    if (kind !== "missing") problems.push(message);
    else if (name !== null && !named.has(name)) missing.push(name);
  }
  return { flow: flow.name, args: inspected.args, problems, missing };
}

/**
 * The value that typed text stands for. Text that does not fit the type stays text, for
 * `inspectArguments` to refuse. Undefined when JSON is wanted and the text is none. Throws a `Refusal` for
 * a number that would be rounded, or a duplicate key.
 */
export function valueFromText(type: Argument["type"], text: string): Json | undefined {
  switch (type) {
    case "string":
      return text;
    case "bool":
      return booleanOf(text) ?? text;
    case "int":
      return /^[-+]?\d+$/.test(text.trim()) && Number.isSafeInteger(Number(text)) ? Number(text) : text;
    case "number":
      if (!/^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(text.trim())) return text;
      if (inexactNumber(text.trim()))
        throw new Refusal("invalid", `${quote(text)} cannot be kept exactly as a number`);
      return Number(text);
    case "json":
      try {
        return parseExactJson(text);
      } catch (error) {
        if (error instanceof Refusal) throw error;
        return undefined;
      }
  }
}

function refused(problem: string): FlowCommand {
  return { flow: null, args: {}, problems: [problem], missing: [] };
}

function pickFlow(typed: string, flows: readonly NamedFlow[]): NamedFlow | string {
  const matches = flows.filter((flow) => flow.name.startsWith(typed));
  const names = [...new Set(matches.map((flow) => flow.name))];
  const flow = names.length === 1 ? matches[0] : matches.find(({ name }) => name === typed);
  if (flow) return flow;
  if (names.length > 1) return `${quote(typed)} could be any of ${names.slice(0, 25).join(", ")}`;
  const known = flows.map(({ name }) => name);
  return `there is no flow named ${quote(typed)}${suggest(typed, known)}`;
}

const PIECE =
  /\\.|'[^']*'?|"(?:\\.|[^"\\])*"?|(?<=^|[\s=])(?:[“”„](.*?)([“”"](?=\s|$)|$)|[‘’‚](.*?)([‘’'](?=\s|$)|$))|\s/gs;

/** Phones curl quotes. Those around a value become a shell's, and those inside it stay as typed. */
function straightenQuotes(line: string): string {
  return line.replace(
    PIECE,
    (piece: string, double?: string, end?: string, single?: string, endSingle?: string) => {
      const inner = double ?? single;
      if (inner === undefined) return /^\s$/.test(piece) ? " " : piece;
      return end || endSingle ? shellQuote(inner) : '"';
    },
  );
}
