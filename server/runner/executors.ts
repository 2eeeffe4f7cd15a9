import { computeOutcome } from "../engine/instant.ts";
import { hasChildren } from "../engine/steps.ts";
import { stepOf } from "../flows/find-step.ts";
import type { Step, StepKind, StepOf } from "../flows/step-kinds.ts";
import type { FlowRunHead } from "../store/flow-run.ts";
import { orchestrate } from "./advisers/orchestrator.ts";
import { propose } from "./advisers/proposer.ts";
import { endWith } from "./check-result.ts";
import type { RunJob } from "./jobs.ts";
import type { Ending, RunContext } from "./run-context.ts";
import { saveRun } from "./save-run.ts";
import { collectChildren } from "./steps/children.ts";
import { promptStep } from "./steps/prompt.ts";
import { commandStep } from "./steps/run.ts";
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

type StepExecutor<Own extends Step> = Traits & { execute(context: RunContext, step: Own): Promise<Ending> };

const agent: Traits = { slot: true, budgeted: true, resumable: true };
const inServer: Traits = { slot: false, budgeted: false, resumable: false };

/** The kinds that do work of their own. The engine opens the wait of an `ask`, and computes a `set`. */
const executors: { [Kind in StepKind]?: StepExecutor<StepOf<Kind>> } = {
  prompt: { ...agent, execute: promptStep },
  run: { slot: true, budgeted: true, resumable: false, execute: commandStep },
  uses: { ...inServer, execute: usesStep },
};

const withChildren: StepExecutor<Step> = { ...inServer, execute: collectChildren };

/** A computed result comes here only for a budget, or for gates that are commands. */
const computed: StepExecutor<Step> = {
  ...inServer,
  budgeted: true,
  async execute(context, step) {
    const outcome = computeOutcome(context.flowRun.flow, context.flowRun.state, step);
    return outcome.outcome === "result" ? endWith(context, step, outcome.result) : outcome;
  },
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
  if (role === "save") return { ...inServer, timeoutMs: SAVE_TIMEOUT_MS, execute: saveRun };
  if (role !== "step")
    return { ...agent, timeoutMs: ADVISER_TIMEOUT_MS, execute: role === "proposer" ? propose : orchestrate };
  const step = stepOf(flow, state.step);
  const kind = hasChildren(step) ? withChildren : (executors[step.kind] ?? computed);
  return { ...kind, timeoutMs: step.timeout_ms, execute: (context) => kind.execute(context, step as never) };
}
