import { kindOf } from "../engine/steps.ts";
import { stepOf } from "../flows/find-step.ts";
import type { Step, StepOf } from "../flows/flow.ts";
import type { FlowRunHead } from "../store/flow-run.ts";
import { orchestrate } from "./advisers/orchestrator.ts";
import { propose } from "./advisers/proposer.ts";
import type { RunJob } from "./jobs.ts";
import type { Ending, RunContext } from "./run-context.ts";
import { saveRun } from "./save-work.ts";
import { collectChildren } from "./steps/flow.ts";
import { promptStep } from "./steps/prompt.ts";
import { commandStep } from "./steps/run.ts";
import { setStep } from "./steps/set.ts";
import { usesStep } from "./steps/uses.ts";

type Traits = {
  /** It runs a process, and counts toward `concurrency`. */
  slot: boolean;
  /** It does not start while a budget is spent. */
  budgeted: boolean;
  /** It can be cut off and taken up again with no harm. */
  resumable: boolean;
};

type Executor = Traits & { timeoutMs: number; execute(context: RunContext): Promise<Ending> };

type RunKind = Exclude<Step["kind"], "ask">;

const agent: Traits = { slot: true, budgeted: true, resumable: true };

/** `ask` is missing because it runs nothing: the engine opens its wait. */
const stepKinds: {
  [Kind in RunKind]: Traits & {
    execute(context: RunContext, step: Kind extends "flow" ? Step : StepOf<Kind>): Promise<Ending>;
  };
} = {
  prompt: { ...agent, execute: promptStep },
  run: { slot: true, budgeted: true, resumable: false, execute: commandStep },
  set: { slot: false, budgeted: true, resumable: false, execute: setStep },
  uses: { slot: false, budgeted: false, resumable: false, execute: usesStep },
  flow: { slot: false, budgeted: false, resumable: false, execute: collectChildren },
};

const SAVE_TIMEOUT_MS = 60 * 60_000;
const ADVISER_TIMEOUT_MS = 10 * 60_000;

export function executorFor({
  flowRun: { flow, state },
  role,
}: {
  flowRun: FlowRunHead;
  role: RunJob["role"];
}): Executor {
  if (role === "save")
    return { slot: false, budgeted: false, resumable: false, timeoutMs: SAVE_TIMEOUT_MS, execute: saveRun };
  if (role !== "step")
    return { ...agent, timeoutMs: ADVISER_TIMEOUT_MS, execute: role === "proposer" ? propose : orchestrate };
  const step = stepOf(flow, state.step);
  const kind = stepKinds[kindOf(step) as RunKind];
  return { ...kind, timeoutMs: step.timeout_ms, execute: (context) => kind.execute(context, step as never) };
}
