import { messageOf, Refusal } from "../../errors.ts";
import type { Json } from "../../flows/json.ts";
import { isResultRead } from "../../flows/reads-result.ts";
import { RESULT_TOO_LARGE } from "../../flows/result-checks.ts";
import type { StepOf } from "../../flows/step-kinds.ts";
import { renderText } from "../../flows/templates.ts";
import { parseExactJson } from "../../text/exact-json.ts";
import { endWith } from "../check-result.ts";
import type { Ending, RunContext } from "../run-context.ts";
import { runShell } from "../shell.ts";

export async function commandStep(context: RunContext, step: StepOf<"run">): Promise<Ending> {
  const { scope } = context;
  const env = Object.fromEntries(
    Object.entries(step.env ?? {}).map(([name, value]) => [name, renderText(value, scope)]),
  );
  const stdin = step.stdin === undefined ? undefined : renderText(step.stdin, scope);
  const needsStdout = needsResult(context, step);
  const { error, stdout, tail } = await runShell(context, step.run, { env, stdin, needsStdout });
  if (needsStdout && stdout === null)
    return { outcome: "failed", error: `${RESULT_TOO_LARGE}. Write large output to a file.` };
  if (error) return { outcome: "failed", error };
  if (stdout !== null)
    return endWith(context, step, step.output === undefined ? stdout.replace(/\r?\n$/, "") : parse(stdout));
  return {
    outcome: "result",
    result: `[Cut: ${RESULT_TOO_LARGE}. See the log. It ends:]\n${tail}`,
  };
}

function parse(stdout: string): Json {
  try {
    return parseExactJson(stdout);
  } catch (error) {
    if (error instanceof Refusal) throw new Error(`in the JSON that the step printed, ${error.message}`);
    throw new Error(`the step has an output schema, but printed no JSON: ${messageOf(error)}`);
  }
}

/** Output that nothing reads is only a log, and may be of any length. */
function needsResult({ flowRun }: RunContext, step: StepOf<"run">): boolean {
  if (step.output !== undefined || step.gates || flowRun.parentId !== null) return true;
  return isResultRead(flowRun.flow, step.id);
}
