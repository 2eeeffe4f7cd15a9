import type { Flow } from "../flow.ts";
import type { Step } from "../step-kinds.ts";
import type { Report } from "../yaml/problem.ts";

export function targetsOf({ next, on_fail, skip_to }: Step): string[] {
  return [...next.map(({ to }) => to), on_fail, skip_to].filter((to) => to !== undefined);
}

/** A step that follows `next: end`, say, with no route to it, is most often a forgotten `next`. */
export function warnOfUnreachedSteps({ steps }: Flow, warn: Report): void {
  const targets = new Map(steps.map((step) => [step.id, targetsOf(step)]));
  const reached = new Set([steps[0]?.id ?? ""]);
  for (const id of reached) for (const to of targets.get(id) ?? []) reached.add(to);
  if (reached.has("orchestrator")) return;
  for (const { id } of steps) {
    if (!reached.has(id)) warn(["steps", id], `no route leads to step "${id}"`, "key");
  }
}
