import type { Flow } from "../flow.ts";
import { bareExpression } from "../liquid.ts";
import { isResultRead } from "../reads-result.ts";
import { type Step, withInnerSteps } from "../step-kinds.ts";
import type { Report } from "../yaml/problem.ts";

/** Warns where a valid flow continues although its author most likely meant it to stop. */
export function warnOfLikelyMistakes(flow: Flow, warn: Report): void {
  const ids = new Set(flow.steps.map(({ id }) => id));
  const byResult = new Map(flow.steps.map((step) => [`steps.${step.id}.result`, step]));
  const textIn = (expression: unknown) => {
    const step = typeof expression === "string" ? byResult.get(bareExpression(expression)) : undefined;
    return step && givesText(step) ? step : undefined;
  };
  const hasPrompt = flow.steps.flatMap(withInnerSteps).some(({ kind }) => kind === "prompt");
  for (const key of ["model", "options"] as const)
    if (flow[key] && !hasPrompt)
      warn([key], `"${key}" is for this flow's own prompt steps, and it has none`, "key");
  for (const step of flow.steps) {
    const path = ["steps", step.id];
    for (const [index, { when }] of step.next.entries()) {
      if (textIn(when) !== step) continue;
      warn(
        [...path, "next", index, "when"],
        'this is text, so it is always true, even "no"; compare it with ==',
      );
    }
    if (textIn(step.if) && !textIn(step.if)?.if && !textIn(step.if)?.on_fail)
      warn(
        [...path, "if"],
        'once that step has run, this is text, which is true even if "no"; compare it with ==',
      );
    if (textIn(step.for_each))
      warn([...path, "for_each"], 'this is text, not a list; for its lines, add | split: "\\n"');
    if (ids.has(onlyTarget(step) ?? "") && !isResultRead(flow, step.id)) {
      const message = `every answer leads to the same step; route on steps.${step.id}.result in "next"`;
      warn([...path, "options"], message, "key");
    }
  }
}

function givesText({ kind, output, for_each }: Step): boolean {
  return for_each === undefined && (kind === "ask" || (kind === "run" && output === undefined));
}

/** The step that every one of a question's options leads to, if there is one. */
function onlyTarget(step: Step): string | undefined {
  const hasChoice = step.kind === "ask" && Array.isArray(step.options) && step.options.length > 1;
  return hasChoice && step.next.length === 1 ? step.next[0]?.to : undefined;
}
