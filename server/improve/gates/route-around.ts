import { findStep } from "../../flows/find-step.ts";
import type { Flow } from "../../flows/flow.ts";
import type { Step } from "../../flows/step-kinds.ts";

/** `label` is equal for two exits that are taken under the same conditions. */
type Exit = { label: string; to: string };

function exitsOf({ next, on_fail, if: condition, skip_to }: Step): Exit[] {
  const routes = next.map(({ to }, index) => ({
    label: JSON.stringify(next.slice(0, index + 1).map(({ when }) => when)),
    to,
  }));
  if (skip_to) routes.push({ label: `unless ${condition}`, to: skip_to });
  return on_fail ? [...routes, { label: "on_fail", to: on_fail }] : routes;
}

/** Every step and ending that routes lead to from `from`, going on only from steps that `passes`. */
function reach(flow: Flow, from: string, passes: (id: string) => boolean = () => true): Set<string> {
  const seen = new Set([from]);
  for (const id of seen) {
    const step = findStep(flow, id);
    if (id === "orchestrator" && passes(id)) for (const each of flow.steps) seen.add(each.id);
    if (step && passes(id)) for (const { to } of exitsOf(step)) seen.add(to);
  }
  return seen;
}

/** The exits of an old step that the edit made. Routes that only pass through new steps are the same routes. */
function newExits(before: Flow, after: Flow, old: Step): Exit[] {
  const step = findStep(after, old.id);
  const isNew = (id: string) => !findStep(before, id) && findStep(after, id) !== undefined;
  return (step ? exitsOf(step) : [])
    .flatMap(({ label, to }) => [...reach(after, to, isNew)].map((end) => ({ label, to: end })))
    .filter(
      ({ label, to }) => !isNew(to) && !exitsOf(old).some((exit) => exit.label === label && exit.to === to),
    );
}

/** How the edit lets a flow run get past an `ask` without its answer, or with another one. */
export function routesAround(before: Flow, after: Flow, ask: string): string[] {
  const firstOf = (flow: Flow) => flow.steps[0]?.id ?? "";
  if (!reach(before, firstOf(before)).has(ask)) return [];
  if (!reach(after, firstOf(after)).has(ask)) return [`No route leads to the question at ${ask} any more.`];
  const unasked = reach(before, firstOf(before), (id) => id !== ask);

  function isPast(from: string, to: string): boolean {
    if (to === "fail" || to === ask) return false;
    if (to === "orchestrator" || from === ask) return true;
    if (unasked.has(from) && !unasked.has(to)) return true;
    if (!reach(before, from).has(ask)) return false;
    const ahead = reach(after, to);
    return ahead.has("end") && !ahead.has(ask);
  }
  return before.steps
    .filter(({ id }) => unasked.has(id) || reach(before, id).has(ask))
    .flatMap((step) =>
      newExits(before, after, step)
        .filter(({ to }) => isPast(step.id, to))
        .map(({ to }) =>
          step.id === ask
            ? `It changes which answers to ${ask} lead to ${to}.`
            : `The route from ${step.id} to ${to} goes around the question at ${ask}.`,
        ),
    );
}
