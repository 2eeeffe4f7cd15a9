import { gateCommands } from "../flows/gates.ts";
import type { Json } from "../flows/json.ts";
import { type Checks, resultProblem } from "../flows/result-checks.ts";
import { asText } from "../text/as-text.ts";
import { firstLine } from "../text/shorten.ts";
import type { Ending, RunContext } from "./run-context.ts";
import { runShell } from "./shell.ts";

/** All the checks. A gate's command gets the result on its standard input. */
export async function checkResult(
  context: RunContext,
  checks: Checks,
  result: Json,
): Promise<string | undefined> {
  const problem = resultProblem(checks, result);
  if (problem) return problem;
  for (const command of gateCommands(checks)) {
    context.log.write({ type: "note", text: `Gate: ${command}\n` });
    const { error } = await runShell(context, command, { stdin: asText(result) });
    if (error) return `the result did not pass the gate \`${firstLine(command)}\`: ${error}`;
  }
  return undefined;
}

export async function endWith(context: RunContext, checks: Checks, result: Json): Promise<Ending> {
  const error = await checkResult(context, checks, result);
  return error ? { outcome: "failed", error } : { outcome: "result", result };
}
