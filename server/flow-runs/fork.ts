import { type Actor, type HistoryEvent, outcomeIn, type Started } from "../engine/events.ts";
import { hasChildren } from "../engine/steps.ts";
import { Refusal } from "../errors.ts";
import { findStep } from "../flows/find-step.ts";
import type { Core } from "../store/core.ts";
import { type FlowRun, type FlowRunHead, isTrial } from "../store/flow-run.ts";
import { readBriefHistories, readEvents } from "../store/read-flow-runs.ts";
import { isInGit } from "../workspace/workspace.ts";
import { argumentsFor } from "./past-arguments.ts";
import { beginFlowRun, inheritedFrom, projectToContinueIn, runnableFlow } from "./start-flow-run.ts";
import { storedWorkspaceOf } from "./workspaces.ts";

export type ForkRequest = {
  id: number;
  step: string;
  /** A run of that step, or an `ask` step's wait. Default: the last. */
  run_id?: number;
  /** Use the flow's file as it is now, and not the flow run's own copy. */
  current?: boolean;
};

type Carried = NonNullable<Started["fork"]>["steps"];

/** Starts a new flow run at a step of another, with the results and the files that it had then. */
export async function forkFlowRun(core: Core, request: ForkRequest, actor: Actor): Promise<FlowRun> {
  const { id, step } = request;
  const head = await core.flowRuns.head(id);
  if (head.parentId !== null)
    throw new Refusal(
      "invalid",
      `Flow run ${id} is a child. Run its parent, ${head.parentId}, again instead.`,
    );
  if (request.current && isTrial(head))
    throw new Refusal("invalid", "A trial can be run again only on its own copy of the flow.");
  const project = await projectToContinueIn(core, head);
  const [history = []] = await readBriefHistories(core.db.prisma, { flowRunId: id });
  const at = beginningOf(history, request);
  const { source, flow } = request.current
    ? runnableFlow(core, project, head.name)
    : { source: await core.flowRuns.copies.source(head.flowHash), flow: head.flow };
  if (!findStep(flow, step)) throw new Refusal("invalid", `The flow as it is now has no step "${step}".`);

  const args = request.current ? argumentsFor(flow, head.state.args) : head.state.args;
  const carried = Object.entries(await outcomesIn(core, id, history.slice(0, at)));
  const steps = Object.fromEntries(carried.filter(([name]) => findStep(flow, name)));
  const commit = await snapshotAt(core, head, history, at);
  // The project's own folder is never set back, so a flow that works there is forked into a worktree.
  const runnable = {
    name: head.name,
    source,
    flow: commit ? { ...flow, workspace: "worktree" as const } : flow,
  };
  const fork = { flow_run_id: id, commit, step, steps };
  return beginFlowRun(
    core,
    {
      projectId: head.projectId,
      runnable,
      input: { ...inheritedFrom(head), args, fork },
      origin: head.origin,
    },
    actor,
  );
}

/** The index of the first event of that run. */
function beginningOf(history: HistoryEvent[], { id, step, run_id }: ForkRequest): number {
  const ids = history.map((event, index) => {
    if (!("step" in event) || event.step !== step) return undefined;
    if (event.type === "run_started" || event.type === "run_ended")
      return event.role === "step" ? event.run_id : undefined;
    const before = history[index - 1];
    const isAgents = before?.type === "run_ended" && before.outcome === "question";
    return event.type === "wait" && event.cause === "question" && !isAgents ? event.wait_id : undefined;
  });
  const wanted = run_id ?? ids.findLast((each) => each !== undefined);
  const at = wanted === undefined ? -1 : ids.indexOf(wanted);
  if (at >= 0) return at;
  throw new Refusal(
    "invalid",
    `Flow run ${id} has no run ${run_id === undefined ? "" : `${run_id} `}of a step "${step}".`,
  );
}

/** Each step's last outcome, in the order that they came. */
async function outcomesIn({ db }: Core, id: number, earlier: HistoryEvent[]): Promise<Carried> {
  const [first] = earlier;
  const inherited = Object.entries((first?.type === "started" && first.fork?.steps) || {});
  // The event that carried a step over is counted below, as one of its runs.
  const runs = new Map(inherited.map(([step, outcome]) => [step, outcome.runs - 1]));
  const last = new Map<string, number>();
  for (const event of earlier) {
    const isStep = event.type === "step_ended" || (event.type === "run_ended" && event.role === "step");
    if (event.type === "step_skipped") last.set(event.step, event.seq);
    if (!isStep || !event.step) continue;
    runs.set(event.step, (runs.get(event.step) ?? 0) + 1);
    if (!("question" in event)) last.set(event.step, event.seq);
  }
  const events = await readEvents(db, id, [...last.values()]);
  return Object.fromEntries(
    events.flatMap((event) =>
      "step" in event && event.step
        ? [[event.step, { ...outcomeIn(event), runs: runs.get(event.step) ?? 0 }]]
        : [],
    ),
  );
}

async function snapshotAt(core: Core, head: FlowRunHead, history: HistoryEvent[], at: number) {
  const workspace = await storedWorkspaceOf(core, head);
  if (!isInGit(workspace)) return undefined;
  const first = history[at];
  const runId = first && "run_id" in first && !startsChildren(head, first) ? first.run_id : undefined;
  const own = history.find((event) => event.type === "run_ended" && event.run_id === runId);
  const before = own?.type === "run_ended" ? own.changes?.before : undefined;
  return before ?? (await lastSnapshot(core, head, history.slice(0, at))) ?? workspace.start;
}

/** Children that share their parent's workspace keep its snapshots in their own histories. */
async function lastSnapshot(
  core: Core,
  head: FlowRunHead,
  history: HistoryEvent[],
): Promise<string | undefined> {
  for (const event of history.toReversed()) {
    if (event.type !== "run_ended") continue;
    if (event.changes) return event.changes.after;
    if (!startsChildren(head, event)) continue;
    const where = { parentRunId: event.run_id, isolated: false };
    for (const child of await core.flowRuns.heads({ where, orderBy: { id: "desc" } })) {
      const [events = []] = await readBriefHistories(core.db.prisma, { flowRunId: child.id });
      const commit = await lastSnapshot(core, child, events);
      if (commit) return commit;
    }
  }
  return undefined;
}

function startsChildren({ flow }: FlowRunHead, event: HistoryEvent): boolean {
  const step = "step" in event && event.step ? findStep(flow, event.step) : undefined;
  return step !== undefined && hasChildren(step);
}
