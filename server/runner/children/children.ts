import { system } from "../../engine/events.ts";
import { isPaused } from "../../engine/state.ts";
import { mayWrite } from "../../engine/steps.ts";
import { Refusal } from "../../errors.ts";
import { stopChildren } from "../../flow-runs/act.ts";
import { passPauseDown } from "../../flow-runs/pause.ts";
import { countByStatus, startedIndexes } from "../../flow-runs/read-children.ts";
import { saveUnmergedChildren } from "../../flow-runs/save-flow-run.ts";
import { type Beginning, beginFlowRun } from "../../flow-runs/start-flow-run.ts";
import { continuationOf } from "../../flow-runs/start-follow-up.ts";
import { stepOf } from "../../flows/find-step.ts";
import { limits } from "../../limits.ts";
import type { Core } from "../../store/core.ts";
import { type FlowRun, isTrial, type Origin } from "../../store/flow-run.ts";
import { type Child, childMaker } from "./child-flows.ts";
import { fanOutOf } from "./fan-out.ts";

/**
 * Brings a run's children in line with the database: starts those that are due, and stops those that are no
 * longer wanted. It keeps nothing in memory, and can be called at any time. Returns the parent once no child is
 * left to wait for; throws a Refusal if a child cannot be started.
 */
export async function advanceChildren(
  core: Core,
  parentId: number,
  runId: number,
  begin: () => Promise<unknown>,
): Promise<FlowRun | undefined> {
  for (;;) {
    const parent = await core.flowRuns.read(parentId);
    const { run } = parent.state;
    if (run?.id !== runId) return giveUp(core, runId, undefined);
    if (run.wasPaused) await passPauseDown(core, parent, runId);
    if (isPaused(parent.state)) return undefined;
    if (run.phase === "queued") {
      await begin();
      continue;
    }
    const step = stepOf(parent.flow, run.step);
    const { items, parallel } = await fanOutOf(core, parent, step, runId);
    const counts = await countByStatus(core, { parentRunId: runId });
    const { running = 0, waiting = 0, done = 0, failed = 0, stopped = 0 } = counts;
    if (failed + stopped > 0 && !step.allow_failures) return giveUp(core, runId, parent);
    const open = running + waiting;
    const started = open + done + failed + stopped;
    const due = Math.min(items.length - started, parallel - open);
    if (due <= 0) return open === 0 ? parent : undefined;

    const childFor = await childMaker(core, parent, step);
    // One after another, so that a crash leaves no gap in their order. Only children kept from a failed run do.
    const taken = new Set(run.again ? await startedIndexes(core, runId) : []);
    for (let index = run.again ? 0 : started, left = due; left > 0 && index < items.length; index++) {
      if (taken.has(index)) continue;
      await startChild(core, parent, runId, {
        ...childFor(items[index] ?? null),
        index,
        beside: parallel > 1,
      });
      left--;
    }
  }
}

async function giveUp(core: Core, runId: number, parent: FlowRun | undefined) {
  await stopChildren(core, runId, system);
  // Nothing will be merged, so the work of those that are done must be on their own branches.
  await saveUnmergedChildren(core, runId);
  return parent;
}

export const indexOf = ({ origin }: { origin: Origin }) => (origin.type === "child" ? origin.index : 0);

type Starting = Child & { index: number; beside: boolean };

async function startChild(
  core: Core,
  parent: FlowRun,
  runId: number,
  { runnable, args, index, beside }: Starting,
) {
  const { id, projectId, startedBy } = parent;
  const ancestors = [...parent.ancestors, id];
  if (ancestors.length > limits.childDepth)
    throw new Refusal("too_large", `child flow runs may be at most ${limits.childDepth} deep`);
  const isolated = beside && mayWrite(runnable.flow);
  const earlier = parent.state.run?.continues;
  const beginning: Beginning = {
    projectId,
    ...(earlier
      ? await continuationOf(core, await core.flowRuns.read(earlier))
      : { runnable, input: { args } }),
    key: `child:${runId}:${index}`,
    origin: { type: "child", index, trial: isTrial(parent) || undefined },
    below: { parentId: id, parentRunId: runId, ancestors, isolated, startedBy },
  };
  await beginFlowRun(core, beginning, system);
}
