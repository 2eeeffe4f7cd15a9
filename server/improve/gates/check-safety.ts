import { findStep } from "../../flows/find-step.ts";
import type { Flow } from "../../flows/flow.ts";
import { asksPerson, type Permissions, permissionLevels, type Step } from "../../flows/step-kinds.ts";
import { stepChanges } from "../flow-changes.ts";
import { routesAround } from "./route-around.ts";

const width = (permissions: Permissions) => permissionLevels.indexOf(permissions);

/** No edit may take a decision away from people, or give an agent more room. */
export function safetyProblems(before: Flow, after: Flow): string[] {
  const asks = before.steps.filter(asksPerson);
  const problems = [
    ...asks.flatMap((ask) => askProblems(before, after, ask)),
    ...after.steps.flatMap((step) => wideningOf(before, step) ?? []),
  ];
  return [...new Set(problems)];
}

function askProblems(before: Flow, after: Flow, ask: Step): string[] {
  const now = findStep(after, ask.id);
  if (!now || !asksPerson(now)) return [`It removes the question at ${ask.id}.`];
  // An empty list, a condition or a time-out asks nobody, and a new option would take whichever route is last.
  const kept = ["for_each", "options", "if", "timeout", "allow_failures"];
  const fixed = stepChanges(ask, now).filter(({ field }) => kept.includes(field));
  return [
    ...fixed.map(({ field }) => `It changes the ${field} of the question at ${ask.id}.`),
    ...routesAround(before, after, ask.id),
  ];
}

function wideningOf(before: Flow, step: Step): string | undefined {
  const old = findStep(before, step.id);
  const changed = stepChanges(old, step).map(({ field }) => field);
  if (["flow", "uses", "with", "together"].some((field) => changed.includes(field)))
    return `${step.id} changes which flows, operations or parallel steps run, or their inputs. No gate can see their commands, questions and permissions.`;
  if (step.kind !== "prompt") return undefined;
  if (old?.kind === "prompt") {
    if (width(step.permissions) <= width(old.permissions)) return undefined;
    return `It widens the permissions of ${step.id} from ${old.permissions} to ${step.permissions}.`;
  }
  const isKnown = before.steps.some(
    (each) => each.kind === "prompt" && width(each.permissions) >= width(step.permissions),
  );
  return isKnown
    ? undefined
    : `The new step ${step.id} has wider permissions (${step.permissions}) than any before it.`;
}
