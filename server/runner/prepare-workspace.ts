import { statSync } from "node:fs";
import { type Workspace, workspaceFor } from "../flow-runs/workspaces.ts";
import { boundaryOf } from "../processes/boundary.ts";
import { isWithin } from "../processes/paths.ts";
import { accessOf } from "../projects/project-access.ts";
import type { Project } from "../projects/projects.ts";
import type { Core } from "../store/core.ts";
import { bookSpend, spendOf } from "../store/ledger.ts";
import type { LogWriter } from "../store/run-log/log-writer.ts";
import { pathsNamedIn } from "../workspace/spares/set-up-inputs.ts";
import type { SpareKeeper } from "./keep-spares.ts";
import type { LiveRun } from "./live-run.ts";
import { persistently } from "./outages.ts";
import type { Report } from "./report.ts";
import type { RunSandbox } from "./run-sandbox.ts";

const LIMIT_MS = 60 * 60_000;

type Preparing = { core: Core; report: Report; closing: AbortSignal; live: LiveRun; spares: SpareKeeper };

/** Makes a run's workspace if need be. A set-up command gets its own events in history, and its own booking. */
export async function prepareWorkspace(
  preparing: Preparing,
  project: Project,
  log: LogWriter,
  sandbox: RunSandbox,
): Promise<Workspace> {
  const { core, live, spares } = preparing;
  const began = Date.now();
  const limit = AbortSignal.timeout(LIMIT_MS);
  try {
    return await workspaceFor(core, live.job.flowRun, {
      project,
      limits: () => sandbox.limits(project, "set-up"),
      signal: AbortSignal.any([live.signal, limit]),
      log: (entry) => log.write(entry),
      // The Proposer may be asked about that very set-up's failure.
      skipSetUp: live.job.role === "proposer",
      // Running it again in the background would disturb a local database, say, that flow runs are using.
      onReady: () => sandbox.calledLocalService || wroteOutside(core, project, began) || spares.used(project),
      aroundSetUp: (setUp) => record(preparing, setUp).then(() => sandbox.forgetRefusals()),
    });
  } catch (error) {
    throw limit.aborted ? new Error("Setting up the workspace timed out after an hour.") : error;
  }
}

/** Whether a path that the set-up command names, and that the project lets it write, has changed since `time`. */
function wroteOutside(core: Core, project: Project, time: number): boolean {
  const boundary = boundaryOf(core, accessOf(project));
  return pathsNamedIn(project.setup ?? "", { projectPath: project.path, boundary })
    .filter((path) => boundary.write.some((folder) => isWithin(path, folder)))
    .some((path) => (statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0) >= time);
}

async function record({ core, report, closing, live }: Preparing, setUp: () => Promise<void>): Promise<void> {
  const { flowRun, runId: run_id } = live.job;
  const [started] = (await report(flowRun.id, { type: "set_up_started", run_id })).events;
  const began = performance.now();
  let failed = true;
  try {
    await setUp();
    failed = false;
  } finally {
    const ms = Math.round(performance.now() - began);
    // The id of this transition names no run, so the time is booked to no step.
    if (started && "transition" in started) {
      const time = spendOf({ usd: 0, tokens: 0, ms });
      await persistently(core, closing, () => bookSpend(core, flowRun, started.transition, time));
    }
    if (!live.signal.aborted) await report(flowRun.id, { type: "set_up_ended", run_id, ms, failed });
  }
}
