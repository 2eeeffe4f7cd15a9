import { basename } from "node:path";
import { join as shellJoin } from "shlex";
import { type Command, parse, type Redirection, type SyntaxNode, type Word, type WordPart } from "unbash";

/** Their arguments are another command or a script, so first words would say nothing about what runs. */
const runsItsArguments =
  /^(?:(?:ba|da|z|k|fi)?sh|env|eval|exec|command|builtin|sudo|doas|su|xargs|timeout|time|nohup|nice|setsid|stdbuf|watch|ssh|find|npx|bunx|uvx|node|deno|python[\d.]*|perl|ruby|php|source|\.)$/;
/** As in `npm run build`, the word after these names what runs. */
const namesWhatRuns = /^(?:run|run-script|exec|x|dlx)$/;
const LONGEST_COMMAND = 20_000;
const LONGEST_RULE = 200;

/**
 * The first words of each command in a command line, such as `npm test` and `tail -20` for
 * `npm test -- lite 2>&1 | tail -20`. Undefined if the line can do anything besides run those commands:
 * if it has a substitution, an assignment, a redirection to or from a file, a loop, or an error.
 */
export function firstWordsOfEach(line: string): string[] | undefined {
  const script = line.length <= LONGEST_COMMAND ? parse(line) : undefined;
  const found = script && !script.errors?.length ? rulesIn(script) : [];
  const rules = found.filter((rule) => rule !== undefined);
  return rules.length > 0 && rules.length === found.length ? [...new Set(rules)] : undefined;
}

/** One entry for each command, which is undefined where no rule may cover it. */
function rulesIn(node: SyntaxNode): (string | undefined)[] {
  switch (node.type) {
    case "Script":
    case "AndOr":
    case "Pipeline":
      return node.commands.flatMap(rulesIn);
    case "Statement":
      return rulesIn(node.command);
    case "Command":
      return rulesOfCommand(node);
    default:
      return [undefined];
  }
}

function rulesOfCommand({ name, prefix, args, redirects }: Command): (string | undefined)[] {
  const words = args.filter((each) => each.type === "Word");
  if (!name || prefix.length > 0 || words.length < args.length) return [undefined];
  const all = [name, ...words];
  if (!redirects.every(touchesNoFile) || !all.every((word) => madeOf(word, runsNothing))) return [undefined];

  const values = all.map(({ value }) => value);
  const isWrapped = /^(?:\/(?:usr\/)?bin\/)?(?:ba|z)?sh -l?c$/.test(values.slice(0, -1).join(" "));
  const first = all.slice(0, countOfFirstWords(values));
  if (!first.every((word) => madeOf(word, isFixed))) return [undefined];
  if (isWrapped && all.length === 3) return firstWordsOfEach(values[2] ?? "") ?? [undefined];
  // Alone, as after a pipe, such a program runs its input.
  if (all.length === 1 && runsItsArguments.test(basename(name.value))) return [undefined];
  const rule = shellJoin(first.map(({ value }) => value));
  return [rule.length <= LONGEST_RULE ? rule : undefined];
}

/** The program and its subcommand. After an option there is no telling which word matters, so all of them count. */
function countOfFirstWords([program = "", ...args]: string[]): number {
  const named = args.slice(0, namesWhatRuns.test(args[0] ?? "") ? 2 : 1);
  const isUnclear = [program, named.at(-1) ?? ""].some(
    (word) => /^[-+]/.test(word) || runsItsArguments.test(basename(word)),
  );
  return 1 + (isUnclear ? args : named).length;
}

const isFixed = ({ type }: WordPart) => type === "Literal" || type === "SingleQuoted";
const runsNothing = (part: WordPart) =>
  isFixed(part) ||
  part.type === "SimpleExpansion" ||
  (part.type === "Glob" && !part.parts?.some((inner) => !isFixed(inner)));

function madeOf({ parts = [] }: Word, isAllowed: (part: WordPart) => boolean): boolean {
  return parts.every((part) =>
    part.type === "DoubleQuoted" ? part.parts.every(isAllowed) : isAllowed(part),
  );
}

/** `2>&1` and `> /dev/null`. */
function touchesNoFile(redirect: Redirection): boolean {
  if (redirect.type !== "Redirect" || redirect.descriptor?.type === "FileDescriptorVariable") return false;
  const target = redirect.target?.text ?? "";
  return target === "/dev/null" || (redirect.operator === ">&" && /^[12]$/.test(target));
}
