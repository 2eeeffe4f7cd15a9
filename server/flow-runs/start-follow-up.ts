import type { Actor, HistoryEvent, Said, Started } from "../engine/events.ts";
import { hasChildren, mayHaveAgent } from "../engine/steps.ts";
import { titleFrom } from "../engine/title.ts";
import { Refusal } from "../errors.ts";
import { stepOf } from "../flows/find-step.ts";
import { accessOf } from "../flows/step-kinds.ts";
import type { Core } from "../store/core.ts";
import type { FlowRun, FlowRunHead } from "../store/flow-run.ts";
import { readBriefHistories } from "../store/read-flow-runs.ts";
import { findWorkspace, hasUnmergedWork } from "../workspace/workspace.ts";
import { followUpKey } from "./follow-ups.ts";
import { type Beginning, beginOnce, inheritedFrom, projectToContinueIn } from "./start-flow-run.ts";

/** Where a follow-up begins. `run` is the run whose conversation it continues, and `child` the child that had it. */
type Place = { step: string; run?: number; child?: number };

/** Starts the follow-up of a flow run that has ended. Returns undefined if it has one already. */
export async function startFollowUp(core: Core, ended: FlowRun, message: Said, actor: Actor) {
  if (ended.origin.type !== "start" || !mayHaveAgent(ended.flow))
    throw new Refusal(
      "action_not_available",
      `Flow run ${ended.id} has ended, and has no agent step that a follow-up could start at.`,
    );
  await projectToContinueIn(core, ended);
  const { runnable, input } = await continuationOf(core, ended);
  const workspace = await findWorkspace(core, ended.id);
  // After a merge it is a change of its own, which must not repeat the title of the merged commit.
  const isNewChange = workspace?.mergedWork && !hasUnmergedWork(workspace);
  const title = (isNewChange && titleFrom(message.text)) || input.title;
  const beginning = { projectId: ended.projectId, runnable, input: { ...input, title, message } };
  return beginOnce(core, { ...beginning, key: followUpKey(ended.id) }, actor);
}

/** A flow run that goes on from this one: the same flow and arguments, with the results that it ended with. */
export async function continuationOf(
  core: Core,
  ended: FlowRun,
): Promise<Pick<Beginning, "runnable" | "input">> {
  const earlier = [...(ended.state.follows?.earlier ?? []), ended.id];
  const { from, step, ...place } = (await lastAgentStepAmong(core, earlier)) ?? {
    from: ended,
    step: ended.flow.steps[0]?.id ?? "",
  };
  const { id, name, flow, flowHash, state } = from;
  // The step with the last result comes last, so that it stays the last.
  const outcomes = state.outcomes.entries().toSorted(([a], [b]) => seqOf(from, a) - seqOf(from, b));
  const steps: NonNullable<Started["fork"]>["steps"] = Object.fromEntries(
    outcomes.map(([each, outcome]) => [each, { ...outcome, runs: state.steps.get(each)?.runs ?? 0 }]),
  );
  const follows = { earlier, ...place };
  return {
    runnable: { name, flow, source: await core.flowRuns.copies.source(flowHash) },
    input: { ...inheritedFrom(ended), args: state.args, fork: { flow_run_id: id, step, steps }, follows },
  };
}

const seqOf = ({ state }: FlowRunHead, step: string) => state.steps.get(step)?.seq ?? 0;

/** It looks back through the flow runs of one piece of work, because `land` often ends without running an agent. */
async function lastAgentStepAmong(core: Core, ids: number[]) {
  for (const id of ids.toReversed()) {
    const from = await core.flowRuns.read(id);
    const place = (await lastAgentStep(core, from, true)) ?? (await lastAgentStep(core, from, false));
    if (place) return { from, ...place };
  }
  return undefined;
}

async function lastAgentStep(core: Core, head: FlowRunHead, mustWrite: boolean): Promise<Place | undefined> {
  const [history = []] = await readBriefHistories(core.db.prisma, { flowRunId: head.id });
  const runs = firstRunsIn(history);
  const [first] = history;
  const began = first?.type === "started" && first.fork && { step: first.fork.step, ...first.follows };
  for (const [index, { step: id, run }] of [...runs.entries()].reverse()) {
    const step = stepOf(head.flow, id);
    const inherited = index === 0 && began && began.step === id ? began.run : undefined;
    if (step.kind === "prompt" && !hasChildren(step) && !(mustWrite && step.permissions === "read_only"))
      return { step: id, run: inherited ?? run };
    if (!hasChildren(step) || (mustWrite && accessOf(step) !== "write")) continue;
    // The children of a fan-out are many conversations, and one message cannot continue them all.
    if (step.for_each !== undefined || step.kind !== "flow") continue;
    const [child] = await core.flowRuns.heads({ where: { parentRunId: run } });
    if (child && (await lastAgentStep(core, child, mustWrite))) return { step: id, child: child.id };
  }
  // A follow-up that was stopped before its agent began.
  return began && head.state.follows ? { step: began.step, run: began.run, child: began.child } : undefined;
}

/** The runs of steps. One that was cut off and went on counts once, under its first id. */
function firstRunsIn(history: HistoryEvent[]): { step: string; run: number }[] {
  const runs = [];
  let underWay: string | undefined;
  for (const event of history) {
    if (event.type === "run_ended" && event.role === "step") underWay = undefined;
    if (event.type !== "run_started" || event.role !== "step" || !event.step) continue;
    if (underWay !== event.step) runs.push({ step: event.step, run: event.run_id });
    underWay = event.step;
  }
  return runs;
}
