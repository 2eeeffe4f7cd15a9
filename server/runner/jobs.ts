import type { Role } from "../engine/events.ts";
import { hasEnded } from "../engine/state.ts";
import { hasChildren, hasChildSteps, isInstant, mayHaveWork } from "../engine/steps.ts";
import { isSettling } from "../flow-runs/pause.ts";
import { stepOf } from "../flows/find-step.ts";
import type { Commit, FlowRun, FlowRunHead } from "../store/flow-run.ts";

/**
 * Something for a runner to look at. What there is to do is read from the flow run, so a job is never out of date,
 * and may be given any number of times. `save` copies the work to its branch, and settles a pause.
 */
export type Job = JobOfRun | { type: "save"; flowRunId: number; runId?: undefined };

/**
 * `run` starts the run, or lets its process catch up with a stop, a decision or a message. `children` starts, stops or
 * collects its children.
 */
export type JobOfRun = { type: "run" | "children"; flowRunId: number; runId: number };

/** A run to execute, with its flow run as it stood when the run was queued. */
export type RunJob = { flowRun: FlowRun; runId: number; role: Role };

/**
 * - `instant`: it needs no process, so any runner may do it, even twice.
 * - `children`: it only follows its child flow runs.
 * - `queued`: it is ready for a runner.
 * - `started`: if its runner does not have it, it is lost.
 * - `over`: it no longer owns its flow run, or is parked.
 */
export function standingOf({ flow, state: { run, wait } }: FlowRunHead, runId: number | undefined) {
  if (runId !== undefined && wait?.proposer === runId) return "queued";
  if (!run || run.id !== runId || run.phase === "parked") return "over";
  if (run.role === "save") return "queued";
  const step = run.role === "step" ? stepOf(flow, run.step) : undefined;
  if (step && hasChildren(step)) return "children";
  if (step && isInstant(step)) return "instant";
  return run.phase === "queued" ? "queued" : "started";
}

export function roleOf({ state: { run } }: FlowRunHead, runId: number): Role {
  return run?.id === runId ? run.role : "proposer";
}

function jobFor(head: FlowRunHead, runId: number): JobOfRun {
  return { type: standingOf(head, runId) === "children" ? "children" : "run", flowRunId: head.id, runId };
}

/** The scheduler: all that follows from a commit, whichever queue carries it. */
export function jobsAfter({ flowRun, events, effects }: Commit): Job[] {
  const { id: flowRunId, flow, state, parentId, parentRunId } = flowRun;
  const jobs: Job[] = [];
  for (const { type, runId } of effects) {
    // A later transition of the same commit may already have replaced it.
    if (type !== "start" || standingOf(flowRun, runId) !== "over") jobs.push(jobFor(flowRun, runId));
    if (type === "cancel" && hasChildSteps(flow)) jobs.push({ type: "children", flowRunId, runId });
  }
  let rests = false;
  for (const event of events) {
    // Its process may yet be alive somewhere.
    if (event.type === "run_lost") jobs.push({ type: "run", flowRunId, runId: event.run_id });
    if (event.type === "wait") rests = state.wait?.id === event.wait_id;
    if (event.type === "ended") rests = event.status !== "done";
  }
  if ((rests && mayHaveWork(flow)) || isSettling(flowRun)) jobs.push({ type: "save", flowRunId });
  if (hasEnded(state) && parentId !== null && parentRunId !== null)
    jobs.push({ type: "children", flowRunId: parentId, runId: parentRunId });
  return jobs;
}

/** The jobs that a flow run's state calls for, to find those that a crash has lost. */
export function jobsOf(head: FlowRunHead): JobOfRun[] {
  const { run, wait } = head.state;
  const ids = [wait?.proposer, run?.phase === "parked" ? undefined : run?.id];
  return ids.flatMap((runId) => (runId === undefined ? [] : [jobFor(head, runId)]));
}
