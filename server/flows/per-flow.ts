import type { Flow } from "./flow.ts";

/** Memoizes a function of a flow. A flow never changes, and may have thousands of steps. */
export function perFlow<Fact>(workOut: (flow: Flow) => Fact): (flow: Flow) => Fact {
  const facts = new WeakMap<Flow, Fact>();
  return (flow) => {
    if (!facts.has(flow)) facts.set(flow, workOut(flow));
    return facts.get(flow) as Fact;
  };
}
