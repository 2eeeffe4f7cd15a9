import { type Command, forEachChild, parse, type SyntaxNode } from "unbash";

/** On the script's first line, which keeps its line numbers. A shell that lacks an option goes without it. */
const OPTIONS =
  "set -e; command set -o pipefail 2>/dev/null || :; shopt -s inherit_errexit 2>/dev/null || :; ";
/** Turns 141, the status of a command that was ended by SIGPIPE, into success. */
const WRITER = { before: "( trap '[ $? != 141 ] || exit 0' EXIT; ( ", after: " ) )" };
/** Commands that describe the current shell, and so would print something else in a subshell. */
const READS_SHELL_STATE = /^(jobs|trap)\b|^(echo|printf)\b.*(\$\{?\?|PIPESTATUS)/s;

type Env = Record<string, string>;
type Edit = { pos: number; end: number; text: string };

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
  // The shell reports a syntax error best in the text that the author wrote.
  if (tree.errors?.length) return script;
  const edits: Edit[] = [];
  function visit(node: SyntaxNode) {
    // Positions inside escaped backticks refer to another text.
    if (node.type === "Script" && node.source !== undefined) return;
    for (const { pos, end } of node.type === "Pipeline" ? node.commands.slice(0, -1) : []) {
      if (READS_SHELL_STATE.test(script.slice(pos, end))) continue;
      edits.push({ pos, end: pos, text: WRITER.before }, { pos: end, end, text: WRITER.after });
    }
    const evaluated = node.type === "Command" && evaluatedVariable(node);
    const text = evaluated && replaceEvalOf?.(evaluated.name);
    if (evaluated && text) edits.push({ ...evaluated, text });
    forEachChild(node, visit);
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

function evaluatedVariable({ name: program, args: [word, ...others] }: Command) {
  if (program?.text !== "eval" || !word || others.length > 0) return undefined;
  const name = /^"\$\{?([A-Za-z_]\w*)\}?"$/.exec(word.text)?.[1];
  return name ? { name, pos: word.pos, end: word.end } : undefined;
}
