import { findStep } from "../../flows/find-step.ts";
import type { Flow, Permissions, Step } from "../../flows/flow.ts";
import { stepChanges } from "../flow-changes.ts";
import { routesAround } from "./route-around.ts";

const width: Record<Permissions, number> = { read_only: 0, ask: 1, edits: 2, auto: 3, all: 4 };

/** No edit may take a decision away from people, or give an agent more room. */
export function safetyProblems(before: Flow, after: Flow): string[] {
  const asks = before.steps.filter(({ kind }) => kind === "ask");
  const problems = [
    ...asks.flatMap((ask) => askProblems(before, after, ask)),
    ...after.steps.flatMap((step) => wideningOf(before, step) ?? []),
  ];
  return [...new Set(problems)];
}

function askProblems(before: Flow, after: Flow, ask: Step): string[] {
  const now = findStep(after, ask.id);
  if (now?.kind !== "ask") return [`It removes the question at ${ask.id}.`];
  // An empty list asks nobody, and a new option would take whichever route is last.
  const fixed = stepChanges(ask, now).filter(({ field }) => field === "for_each" || field === "options");
  return [
    ...fixed.map(({ field }) => `It changes the ${field} of the question at ${ask.id}.`),
    ...routesAround(before, after, ask.id),
  ];
}

function wideningOf(before: Flow, step: Step): string | undefined {
  const old = findStep(before, step.id);
  const changed = stepChanges(old, step).map(({ field }) => field);
  if (changed.includes("flow") || changed.includes("uses"))
    return `${step.id} changes which flows or operations run, whose questions and permissions no gate can see.`;
  if (step.kind !== "prompt") return undefined;
  if (old?.kind === "prompt") {
    if (width[step.permissions] <= width[old.permissions]) return undefined;
    return `It widens the permissions of ${step.id} from ${old.permissions} to ${step.permissions}.`;
  }
  const isKnown = before.steps.some(
    (each) => each.kind === "prompt" && width[each.permissions] >= width[step.permissions],
  );
  return isKnown
    ? undefined
    : `The new step ${step.id} has wider permissions (${step.permissions}) than any before it.`;
}
