import { setTimeout as sleep } from "node:timers/promises";
import { scopeOf } from "../engine/steps.ts";
import { messageOf, RetryLater } from "../errors.ts";
import { sandboxStatus } from "../processes/sandbox.ts";
import { type Project, projectOf } from "../projects/projects.ts";
import { budgetsOver, findSpent } from "../spending/budgets.ts";
import type { Core } from "../store/core.ts";
import { LogWriter } from "../store/run-log/log-writer.ts";
import { failOverdueParents, limitsOver } from "./children/overdue-parents.ts";
import { executorFor } from "./executors.ts";
import { type LastInput, lastInput } from "./last-input.ts";
import type { LiveRun } from "./live-run.ts";
import { Meter } from "./meter.ts";
import { persistently } from "./outages.ts";
import type { Report } from "./report.ts";
import type { Ending, RunContext } from "./run-context.ts";
import { RunWorkspace } from "./run-workspace.ts";
import { priorities } from "./slots.ts";
import { type Bounds, watchBounds } from "./watch-bounds.ts";

export type Execution = {
  core: Core;
  report: Report;
  closing: AbortSignal;
  live: LiveRun;
  worker?: string;
  /** Asked when the run's turn has come. If it is refused, it stays queued. */
  admit(): boolean;
};

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Takes one run from its queue to its report. Rejects only if it is interrupted before it starts. */
export async function executeRun(execution: Execution): Promise<void> {
  const { core, report, closing, live, worker } = execution;
  const { flowRun, runId, role } = live.job;
  const run = role === "proposer" ? null : flowRun.state.run;
  const executor = executorFor(live.job);

  if (run?.paused) {
    const ms = Math.min(run.paused.until - Date.now(), LONGEST_TIMER_MS);
    if (ms > 0) await live.idly(sleep(ms, undefined, { signal: live.signal }));
  }
  if (executor.slot) await live.takeSlot(priorities[role]);
  if (!execution.admit()) return;

  const { project, budgets, spent, limits } = await persistently(core, closing, async () => {
    const project = await projectOf(core, flowRun);
    // The Proposer must be able to speak at a budget's own card.
    const budgets = run && executor.budgeted ? await budgetsOver(core, flowRun, project) : [];
    return {
      project,
      budgets,
      spent: await findSpent(core, budgets),
      limits: run ? await limitsOver(core, flowRun) : [],
    };
  });
  live.signal.throwIfAborted();
  if (spent) {
    await report(flowRun.id, { type: "budget_spent", run_id: runId, ...spent });
    return;
  }
  if (run?.phase !== "running") {
    const { events } = await report(flowRun.id, { type: "run_started", run_id: runId, worker });
    // Only the one whose start is on record may work, however many were given the run.
    if (events.length === 0) return;
    live.signal.throwIfAborted();
  }
  const last = await work(execution, project, { budgets, limits }, executor.execute);
  if (last) await report(flowRun.id, last.input, last.actor);
}

async function work(
  execution: Execution,
  project: Project,
  bounds: Bounds,
  execute: (context: RunContext) => Promise<Ending>,
): Promise<LastInput | undefined> {
  const { core, report, closing, live } = execution;
  const { flowRun, runId } = live.job;
  const complain = (err: unknown) =>
    core.logger.error({ err, flowRunId: flowRun.id, runId }, "Could not store part of a run");
  const ids = { flowRunId: flowRun.id, runId };
  const log = new LogWriter(core.db.prisma, ids, {
    written: () => core.signals.publish({ type: "log", ...ids }),
    failed: complain,
  });
  const workspace = new RunWorkspace(core, live, project, log);
  const meter = new Meter(core, live.job, () => live.clock.ms);
  const stopWatching = watchBounds(execution, meter, bounds, complain);
  const context: RunContext = {
    ...live.job,
    core,
    project,
    live,
    log,
    scope: scopeOf(flowRun.flow, flowRun.state),
    workspace: () => workspace.open(),
    warn: (message) => void report(flowRun.id, { type: "warning", run_id: runId, message }).catch(complain),
    async record(message) {
      const { events } = await report(flowRun.id, { type: "progress", run_id: runId, message });
      if (events.length === 0) live.interrupt({ type: "cancelled" });
      live.signal.throwIfAborted();
    },
    onUsage: (usage) => meter.hear(usage),
  };

  live.clock.run();
  const ending = await execute(context).catch(
    (error): Ending =>
      error instanceof RetryLater
        ? { outcome: "limited", reason: error.message, until: error.until }
        : { outcome: "failed", error: messageOf(error) },
  );
  const { interruption } = live;
  live.clock.pause();
  stopWatching();
  const changes = closing.aborted ? undefined : await workspace.changes();
  await Promise.all([log.end(), persistently(core, closing, () => meter.book())]);
  if (!closing.aborted) await failOverdueParents(core, report, bounds.limits).catch(complain);

  if (ending.outcome === "failed" && (workspace.failedToOpen || (await cannotStartProcesses(context))))
    ending.blocked = true;
  return lastInput(live, { ending, interruption, usage: meter.usage, changes });
}

/** There is no sandbox where one is required, or the settings that would say so are broken. */
async function cannotStartProcesses({ core, project, live }: RunContext): Promise<boolean> {
  if (!executorFor(live.job).slot) return false;
  return sandboxStatus(core).then(
    ({ setting, available }) => setting === "required" && !available && !project.demo,
    () => true,
  );
}
