import { setTimeout as sleep } from "node:timers/promises";
import type { Allowed } from "../engine/permission.ts";
import { scopeOf } from "../engine/scope.ts";
import { messageOf, RetryLater } from "../errors.ts";
import { isWorkspaceReady, type Workspace } from "../flow-runs/workspaces.ts";
import { sandboxStatus } from "../processes/sandbox.ts";
import { type Project, projectOf } from "../projects/projects.ts";
import { readSecrets } from "../secrets/read-secrets.ts";
import type { Core } from "../store/core.ts";
import { LogWriter } from "../store/run-log/log-writer.ts";
import { withoutMiddle } from "../text/shorten.ts";
import { checkBudgets } from "./check-budgets.ts";
import { failOverdueParents, limitsOver } from "./children/overdue-parents.ts";
import { executorFor } from "./executors.ts";
import type { RunJob } from "./jobs.ts";
import type { SpareKeeper } from "./keep-spares.ts";
import { type LastInput, lastInput } from "./last-input.ts";
import type { LiveRun } from "./live-run.ts";
import { Meter } from "./meter.ts";
import { despiteOutages, persistently } from "./outages.ts";
import { prepareWorkspace } from "./prepare-workspace.ts";
import type { Report } from "./report.ts";
import type { Ending, RunContext } from "./run-context.ts";
import { RunSandbox } from "./run-sandbox.ts";
import { RunWorkspace } from "./run-workspace.ts";
import { priorities } from "./slots.ts";
import { type Bounds, watchBounds } from "./watch-bounds.ts";

export type Execution = {
  core: Core;
  report: Report;
  closing: AbortSignal;
  live: LiveRun;
  worker?: string;
  spares: SpareKeeper;
  /** Asked when the run's turn has come. If it is refused, it stays queued. */
  admit(): boolean;
};

// A timer stands still while the machine sleeps, so a pause is checked against the clock this often.
const LONGEST_SLEEP_MS = 60_000;
const READ_RETRIES = 10;

/** Takes one run from its queue to its report. Rejects only if it is interrupted before it starts. */
export async function executeRun(execution: Execution): Promise<void> {
  const { report, closing, live } = execution;
  try {
    await startAndWork(execution);
  } catch (cause) {
    if (live.signal.aborted || closing.aborted) throw cause;
    await giveUp(report, live.job, cause);
  }
}

/** Brings a run that the server cannot finish to a person. With no report, nothing would ever pick it up again. */
export function giveUp(report: Report, { flowRun, runId: run_id, role }: RunJob, cause: unknown) {
  const error = `The server could not execute this run: ${messageOf(cause)}`;
  return report(
    flowRun.id,
    role === "proposer"
      ? { type: "run_ended", run_id, outcome: "failed", error }
      : { type: "run_lost", run_id, stranded: error },
  );
}

async function startAndWork(execution: Execution): Promise<void> {
  const { core, report, closing, live, worker } = execution;
  const { flowRun, runId, role } = live.job;
  const run = role === "proposer" ? null : flowRun.state.run;
  const executor = executorFor(live.job);
  const read = <Value>(query: () => Promise<Value>) => despiteOutages(core, closing, query, READ_RETRIES);
  const ids = { flowRunId: flowRun.id, runId };
  const log = new LogWriter(core.db.prisma, ids, {
    written: () => core.signals.publish({ type: "log", ...ids }),
    failed: (error) => complain(execution, error),
  });
  const sandbox = new RunSandbox(core, flowRun, log, (allowed) => recordAllowed(execution, allowed));

  while (run?.paused && run.paused.until > Date.now()) {
    const ms = Math.min(run.paused.until - Date.now(), LONGEST_SLEEP_MS);
    await live.idly(sleep(ms, undefined, { signal: live.signal }));
  }

  let prepared: Promise<Workspace> | undefined;
  const toSetUp = run && executor.slot ? await read(() => projectToSetUp(execution)) : undefined;
  if (toSetUp) {
    prepared = live.setUp(() => prepareWorkspace(execution, toSetUp, log, sandbox));
    // A failure is the run's own, once that has started and opens its workspace.
    await prepared.catch(() => {});
    await log.end();
    live.signal.throwIfAborted();
  }
  if (executor.slot) await live.takeSlot(priorities[role]);
  if (!execution.admit()) return;

  const { project, budgets, refusal, limits } = await read(async () => {
    const project = await projectOf(core, flowRun);
    return {
      project,
      ...(await checkBudgets(core, live.job, project)),
      limits: run ? await limitsOver(core, flowRun) : [],
    };
  });
  live.signal.throwIfAborted();
  if (refusal) {
    await report(flowRun.id, refusal);
    return;
  }
  if (run?.phase !== "running") {
    const { events } = await report(flowRun.id, { type: "run_started", run_id: runId, worker });
    // Only the one whose start is on record may work, however many were given the run.
    if (events.length === 0) return;
    live.signal.throwIfAborted();
  }
  const prepare = () => prepared ?? prepareWorkspace(execution, project, log, sandbox);
  const workspace = new RunWorkspace(core, live, prepare, log);
  const last = await work(execution, { project, log, sandbox, workspace }, { budgets, limits });
  if (last) await report(flowRun.id, last.input, last.actor);
}

/** The run's project, if its set-up command is still to run and no budget holds the run back. */
async function projectToSetUp({ core, live: { job } }: Execution): Promise<Project | undefined> {
  const project = await projectOf(core, job.flowRun);
  const isInPlace = job.flowRun.flow.workspace === "project" && job.flowRun.parentId === null;
  if (!project.setup || isInPlace || (await isWorkspaceReady(core, job.flowRun))) return undefined;
  return (await checkBudgets(core, job, project)).refusal ? undefined : project;
}

async function recordAllowed({ report, live: { job } }: Execution, allowed: Allowed): Promise<void> {
  const what = withoutMiddle(allowed.what, 4000);
  await report(job.flowRun.id, { type: "permission_allowed", run_id: job.runId, ...allowed, what });
}

/** An error may quote git, a file or a forge, whose text has passed through no mask. */
async function endingOf(error: unknown, { core, project }: RunContext): Promise<Ending> {
  const text = await readSecrets(core, project.id).then(({ mask }) => mask.text(messageOf(error)), messageOf);
  return error instanceof RetryLater
    ? { outcome: "limited", reason: text, until: error.until }
    : { outcome: "failed", error: text };
}

function complain({ core, live: { job } }: Execution, err: unknown): void {
  core.logger.error({ err, flowRunId: job.flowRun.id, runId: job.runId }, "Could not store part of a run");
}

async function work(
  execution: Execution,
  {
    project,
    log,
    sandbox,
    workspace,
  }: Pick<RunContext, "project" | "log" | "sandbox"> & { workspace: RunWorkspace },
  bounds: Bounds,
): Promise<LastInput | undefined> {
  const { core, report, closing, live } = execution;
  const { flowRun, runId } = live.job;
  const failed = (error: unknown) => complain(execution, error);
  const meter = new Meter(core, live.job, () => live.clock.ms);
  const stopWatching = watchBounds(execution, meter, bounds, failed);
  const context: RunContext = {
    ...live.job,
    core,
    project,
    live,
    log,
    sandbox,
    report,
    scope: scopeOf(flowRun.flow, flowRun.state),
    workspace: () => workspace.open(),
    warn: (message) => void report(flowRun.id, { type: "warning", run_id: runId, message }).catch(failed),
    async record(message) {
      const { events } = await report(flowRun.id, { type: "progress", run_id: runId, message });
      if (events.length === 0) live.interrupt({ type: "cancelled" });
      live.signal.throwIfAborted();
    },
    recordAllowed: (allowed) => recordAllowed(execution, allowed),
    onUsage: (usage) => meter.update(usage),
  };

  live.clock.run();
  const ending = await executorFor(live.job)
    .execute(context)
    .catch((error) => endingOf(error, context));
  const { interruption } = live;
  live.clock.pause();
  stopWatching();
  const changes = closing.aborted ? undefined : await workspace.changes();
  await Promise.all([log.end(), persistently(core, closing, () => meter.close(ending))]);
  if (!closing.aborted) await failOverdueParents(core, report, bounds.limits).catch(failed);

  if (ending.outcome === "failed" && (workspace.failedToOpen || (await cannotStartProcesses(context))))
    ending.blocked = true;
  const hosts = ending.outcome === "failed" ? (ending.hosts ?? sandbox.behind(ending.error)) : [];
  if (hosts.length > 0) Object.assign(ending, { hosts });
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
