import { argumentIn, countKeys } from "./bind-arguments.ts";
import { durationMs } from "./duration.ts";
import type { Flow, Gate, Step } from "./flow.ts";
import type { FlowEntries, StepEntry } from "./flow-schema.ts";

/** Fills in the defaults of a file that has passed every check. */
export function buildFlow({ args, steps, ...rest }: FlowEntries): Flow {
  const ids = Object.keys(steps);
  const declared = Object.entries(args ?? {}).map(([name, argument]) => [
    name,
    { ...argument, required: argument.required && argument.default === undefined },
  ]);
  return {
    ...rest,
    args: Object.fromEntries(declared),
    steps: Object.entries(steps).map(([id, entry], index) =>
      buildStep(id, entry, ids[index + 1] ?? "end", args),
    ),
  };
}

function buildStep(id: string, entry: StepEntry, below: string, args: FlowEntries["args"]): Step {
  const { next = below, timeout = "30m", gates, max_runs, parallel, ...rest } = entry;
  const step = {
    id,
    max_runs: 10,
    retries: 0,
    ...rest,
    ...countsOf(entry, args),
    ...(gates && { gates: gates as Gate[] }),
    next: typeof next === "string" ? [{ to: next }] : next,
    timeout_ms: durationMs(timeout),
  };
  const { prompt, run, ask, set, flow, uses } = entry;
  if (prompt) return { kind: "prompt", context: "shared", permissions: "auto", ...step, prompt };
  if (run) return { kind: "run", repeatable: false, ...step, run };
  if (ask) return { kind: "ask", ...step, ask };
  if (set) return { kind: "set", ...step, set };
  if (flow)
    return {
      kind: "flow",
      with: {},
      ...step,
      flow,
      ...(entry.timeout && { child_timeout_ms: step.timeout_ms }),
    };
  if (uses) return { kind: "uses", with: {}, ...step, uses };
  throw new Error(`Step ${id} has no kind`);
}

type Counts = Partial<Pick<Step, "max_runs" | "parallel" | "from_args">>;

/** Until a flow run starts, a count that an argument gives has that argument's default. */
function countsOf(entry: StepEntry, args: FlowEntries["args"]): Counts {
  const counts: Counts = {};
  for (const key of countKeys) {
    const name = argumentIn(entry[key]);
    const value = name === undefined ? entry[key] : args?.[name]?.default;
    if (typeof value === "number") counts[key] = value;
    if (name !== undefined) counts.from_args = { ...counts.from_args, [key]: name };
  }
  return counts;
}
