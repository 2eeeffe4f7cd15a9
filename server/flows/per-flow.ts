import type { Flow } from "./flow.ts";

/** Works a fact about a flow out once. A flow never changes, and may have thousands of steps. */
export function perFlow<Fact>(workOut: (flow: Flow) => Fact): (flow: Flow) => Fact {
  const facts = new WeakMap<Flow, Fact>();
  return (flow) => {
    if (!facts.has(flow)) facts.set(flow, workOut(flow));
    return facts.get(flow) as Fact;
  };
}
