import { type Command, forEachChild, type Pipeline, parse, type SyntaxNode, type Word } from "unbash";

/** On the script's first line, which keeps its line numbers. A shell that lacks an option goes without it. */
const OPTIONS =
  "set -e; command set -o pipefail 2>/dev/null || :; shopt -s inherit_errexit 2>/dev/null || :; ";
/** Turns 141, the status of a command that was ended by SIGPIPE, into success. The space keeps `$(` from becoming `$((`. */
const WRITER = { before: " ( trap '[ $? != 141 ] || exit 0' EXIT; ( ", after: " ) )" };
/**
 * Python, Node and xargs meet a closed pipe with an error of their own, not with 141. So after a reader has passed,
 * this reads on for a second or 64 KB. A writer that ends by then keeps its status. One that goes on writing is
 * about to be cut off, so this exits with 141, which `pipefail` puts in place of the writer's status.
 */
const READER = {
  before: `( trap '[ $? != 0 ] || { _more=; LC_ALL=C IFS= read -r -t 1 -N 65536 _more 2>/dev/null || { [ $? -gt 128 ] && [ -n "$_more" ]; } || exit 0; exit 141; }' EXIT; ( `,
  after: " ) )",
};
const MAY_LEAVE_EARLY = /^(\S*\/)?(head|[ef]?grep|rg|sed|[gm]?awk|read|dd|cmp)$/;
/** Commands that describe the current shell, and so would print something else in a subshell. */
const READS_SHELL_STATE = /^(jobs|trap)\b|^(echo|printf)\b.*(\$\{?\?|PIPESTATUS)/s;

type Env = Record<string, string>;
type Span = { pos: number; end: number };
type Edit = Span & { text: string };

/**
 * Makes a script fail at its first failing command, also in a pipe. `pipefail` alone would fail `yes | head`, and
 * would make `if git log | grep -q x` false at random, so each command that writes to a pipe is wrapped to pass when
 * its reader leaves early. The same is done for a script that arrives in `env` and is run by `eval "$NAME"`.
 */
export function strictScript(script: string, env: Env = {}): { script: string; env: Env } {
  const added: Env = {};
  const wrapped = wrapWriters(script, (name) => {
    const given = Object.hasOwn(env, name) ? env[name] : undefined;
    const strict = given && wrapWriters(given);
    if (!given || !strict || strict === given) return undefined;
    Object.assign(added, { [`_GIVEN_${name}`]: given, [`_STRICT_${name}`]: strict });
    // The script may have given the variable another value by then.
    return `"$([ "$${name}" = "$_GIVEN_${name}" ] && printf %s "$_STRICT_${name}" || printf %s "$${name}")"`;
  });
  return { script: OPTIONS + wrapped, env: { ...env, ...added } };
}

function wrapWriters(script: string, replaceEvalOf?: (name: string) => string | undefined): string {
  const tree = parse(script);
  // The shell runs the lines above a syntax error, and reports the error best in the text that the author wrote.
  const [error] = tree.errors ?? [];
  const sound = error ? script.lastIndexOf("\n", error.pos) : script.length;
  const edits: Edit[] = [];
  function visit(node: SyntaxNode) {
    // Positions inside escaped backticks refer to another text.
    if (node.type === "Script" && node.source !== undefined) return;
    const wraps = node.type === "Pipeline" && node.end <= sound ? wrapsOf(node, script) : [];
    for (const { pos, before } of wraps) edits.push({ pos, end: pos, text: before });
    const word = node.type === "Command" && node.end <= sound && scriptArgument(node);
    const text = word && replacementOf(word, replaceEvalOf);
    if (word && text) edits.push({ pos: word.pos, end: word.end, text });
    forEachChild(node, visit);
    for (const { end, after } of wraps.reverse()) edits.push({ pos: end, end, text: after });
  }
  visit(tree);
  let copied = 0;
  let result = "";
  for (const { pos, end, text } of edits.sort((a, b) => a.pos - b.pos)) {
    result += script.slice(copied, pos) + text;
    copied = end;
  }
  return result + script.slice(copied);
}

/** What goes around the parts of a pipeline, the outermost first. */
function wrapsOf({ commands, end }: Pipeline, script: string): (Span & typeof WRITER)[] {
  const [, ...readers] = commands;
  const writers = commands.slice(0, -1);
  const plain = writers.filter(({ pos, end }) => !READS_SHELL_STATE.test(script.slice(pos, end)));
  const leavesEarly = readers.some(
    (each) => each.type === "Command" && MAY_LEAVE_EARLY.test(each.name?.value ?? ""),
  );
  // In a subshell, a pipeline could set neither PIPESTATUS nor, with lastpipe, a variable.
  if (!leavesEarly || plain.length < writers.length || /PIPESTATUS|lastpipe/.test(script))
    return plain.map(({ pos, end }) => ({ pos, end, ...WRITER }));
  // `a | b | c` becomes `a | (b | c)`, so that each writer is judged by its own reader.
  return commands.flatMap(({ pos }, index) => [
    ...(index > 0 ? [{ pos, end, ...READER }] : []),
    ...(index < writers.length ? [{ pos, end, ...WRITER }] : []),
  ]);
}

/** The argument of `eval` or `trap` that the shell runs as a script. */
function scriptArgument({ name, args }: Command): Word | undefined {
  const runsIt = name?.text === "trap" || (name?.text === "eval" && args.length === 1);
  return runsIt && args[0]?.type === "Word" ? args[0] : undefined;
}

function replacementOf({ text, value }: Word, replaceEvalOf?: (name: string) => string | undefined) {
  const variable = /^"\$\{?([A-Za-z_]\w*)\}?"$/.exec(text)?.[1];
  if (variable) return replaceEvalOf?.(variable);
  const strict = /^('[^']*'|"[^"$`]*")$/.test(text) ? wrapWriters(value) : value;
  return strict === value ? undefined : `'${strict.replaceAll("'", `'\\''`)}'`;
}
