import type { State } from "../../engine/state.ts";
import type { Flow } from "../../flows/flow.ts";
import { bareExpression } from "../../flows/liquid.ts";
import { type Step, stepKinds } from "../../flows/step-kinds.ts";
import { counted } from "../../text/counted.ts";
import { quoteInline } from "../../text/quoting.ts";
import { oneLine } from "../../text/shorten.ts";

const PURPOSE_LENGTH = 200;

/** One line for each step: what it does, how often it has run, and where it leads. */
export function describeSteps(flow: Flow, state: State): string {
  return flow.steps
    .map((step) => {
      const { runs = 0, chosen = 0, extra = 0 } = state.steps.get(step.id) ?? {};
      const left = step.max_runs + extra - chosen;
      const limit = left < 1000 ? `, ${left} left before its limit` : "";
      return `- ${step.id} (${counted(runs, "run")} so far${limit}): ${purposeOf(step)}. ${routesOf(step)}`;
    })
    .join("\n");
}

function purposeOf(step: Step): string {
  const quote = (text: string) => quoteInline(oneLine(text, PURPOSE_LENGTH));
  const condition = step.if ? `, only if ${oneLine(bareExpression(step.if), PURPOSE_LENGTH)}` : "";
  return stepKinds[step.kind].purpose(step, { opening: openingOf, quote }) + condition;
}

/** A template's first paragraph, without the template syntax. */
function openingOf(template: string): string {
  const plain = template.replace(/\{%[^%]*%\}/g, " ").replace(/\{\{[^{}]*\}\}/g, "…");
  const opening = oneLine(plain.trim().split(/\n\s*\n|\{[{%]/, 1)[0] ?? "", PURPOSE_LENGTH);
  return /\p{L}/u.test(opening) ? `, ${quoteInline(opening)}` : "";
}

function routesOf({ next, on_fail }: Step): string {
  const routes = next.map(({ when, to }) =>
    when === undefined ? to : `${to} if ${oneLine(bareExpression(when), PURPOSE_LENGTH)}`,
  );
  return `Next: ${routes.join(", otherwise ")}.${on_fail ? ` If it fails: ${on_fail}.` : ""}`;
}
