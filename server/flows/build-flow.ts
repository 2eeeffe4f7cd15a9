import { argumentIn, countKeys } from "./bind-arguments.ts";
import { durationMs } from "./duration.ts";
import type { Flow } from "./flow.ts";
import type { FlowEntries, StepEntry } from "./flow-schema.ts";
import { kindNamedIn, type Step, stepKinds } from "./step-kinds.ts";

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
  const { next = below, timeout, max_runs, parallel, ...rest } = entry;
  const kind = kindNamedIn(entry);
  if (!kind) throw new Error(`Step ${id} has no kind`);
  const { defaults, ownTimeout } = stepKinds[kind];
  const timeout_ms = durationMs(timeout ?? "30m");
  const step = {
    kind,
    id,
    max_runs: 10,
    retries: 0,
    ...defaults,
    ...rest,
    ...countsOf(entry, args),
    ...(entry.if && { skip_to: below }),
    next: typeof next === "string" ? [{ to: next }] : next,
    timeout_ms,
    ...(timeout && ownTimeout && { [ownTimeout]: timeout_ms }),
  } as Step;
  if (step.kind !== "together") return step;
  const inner = Object.entries(step.together as object as Record<string, StepEntry>);
  return {
    ...step,
    together: Object.fromEntries(inner.map(([name, each]) => [name, buildStep(name, each, "end", args)])),
  };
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
