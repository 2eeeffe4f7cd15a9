import { system } from "../../engine/events.ts";
import { scopeOf } from "../../engine/scope.ts";
import { messageOf, Refusal } from "../../errors.ts";
import { stopChildren } from "../../flow-runs/act.ts";
import { saveUnmergedChildren } from "../../flow-runs/save-flow-run.ts";
import { type Beginning, beginFlowRun, runnableFlow } from "../../flow-runs/start-flow-run.ts";
import { trialName } from "../../flow-runs/trials.ts";
import { checkArguments } from "../../flows/arguments.ts";
import { stepOf } from "../../flows/find-step.ts";
import type { Json, Scope, Step } from "../../flows/flow.ts";
import { gateCommands } from "../../flows/gates.ts";
import { evaluate, renderValue } from "../../flows/templates.ts";
import { limits } from "../../limits.ts";
import { projectOf } from "../../projects/projects.ts";
import type { Core } from "../../store/core.ts";
import type { FlowRun } from "../../store/flow-run.ts";
import { type FlowRunHead, isTrial } from "../../store/flow-run.ts";
import { describeValue } from "../../text/wording.ts";
import { itemArguments, itemFlow } from "./item-flow.ts";
import { keepDoneChildren } from "./keep-done-children.ts";

/**
 * Brings a run's children in line with the database: starts those that are due, and stops those that are no
 * longer wanted. It keeps nothing in memory, and can be called at any time. Gives the parent once no child is
 * left to wait for; throws a Refusal if a child cannot be started.
 */
export async function advanceChildren(
  core: Core,
  parentId: number,
  runId: number,
  begin: () => Promise<unknown>,
): Promise<FlowRun | undefined> {
  const { run } = (await core.flowRuns.head(parentId)).state;
  if (run?.id === runId && run.phase === "queued") await begin();
  for (let keeping = true; ; keeping = false) {
    const parent = await core.flowRuns.read(parentId);
    const groups = await core.db.prisma.flowRun.groupBy({
      by: ["status"],
      where: { parentRunId: runId },
      _count: true,
    });
    const count = (...statuses: string[]) =>
      groups.reduce((sum, group) => sum + (statuses.includes(group.status) ? group._count : 0), 0);
    const owned = parent.state.run?.id === runId;
    if (!owned || count("failed", "stopped") > 0) {
      await stopChildren(core, runId, system);
      // Nothing will be merged, so the work of those that are done must be on their own branches.
      await saveUnmergedChildren(core, runId);
      return owned ? parent : undefined;
    }
    // Before anything can refuse this retry, which would then have no children to hand to the next.
    const again = parent.state.run?.again;
    if (again && keeping && groups.length === 0) {
      await keepDoneChildren(core, parent, runId);
      continue;
    }

    const step = stepOf(parent.flow, parent.state.step);
    const scope = scopeOf(parent.flow, parent.state);
    const items = asRefusal(() => itemsOf(step, scope));
    const open = count("running", "waiting");
    const started = open + count("done");
    const due = Math.min(items.length - started, (step.parallel ?? 1) - open);
    if (due <= 0) return open === 0 ? parent : undefined;

    const starter = await childStarter(core, parent, step, runId);
    // One after another, so that a crash leaves no gap in their order. Only children kept from a failed run do.
    const taken = new Set(
      again ? (await core.flowRuns.heads({ where: { parentRunId: runId } })).map(indexOf) : [],
    );
    for (let index = again ? 0 : started, left = due; left > 0 && index < items.length; index++) {
      if (taken.has(index)) continue;
      const beginning = asRefusal(() => starter({ ...scope, item: items[index] }));
      await beginFlowRun(
        core,
        {
          ...beginning,
          origin: { type: "child", index, trial: isTrial(parent) || undefined },
          key: `child:${runId}:${index}`,
        },
        system,
      );
      left--;
    }
  }
}

export const indexOf = ({ origin }: FlowRunHead) => (origin.type === "child" ? origin.index : 0);

function itemsOf(step: Step, scope: Scope): Json[] {
  const { for_each = [null] } = step;
  const items = typeof for_each === "string" ? evaluate(for_each, scope) : renderValue(for_each, scope);
  if (Array.isArray(items)) return items;
  const advice = typeof items === "string" ? '; for its lines, add | split: "\\n"' : "";
  throw new Error(`for_each must give a list, but gave ${describeValue(items)}${advice}`);
}

async function childStarter(
  core: Core,
  parent: FlowRun,
  step: Step,
  runId: number,
): Promise<(scope: Scope) => Beginning> {
  const { id, projectId, startedBy } = parent;
  const ancestors = [...parent.ancestors, id];
  if (ancestors.length > limits.childDepth) {
    throw new Refusal("too_large", `child flow runs may be at most ${limits.childDepth} deep`);
  }
  const runnable =
    step.kind === "flow"
      ? runnableFlow(core, await projectOf(core, parent), step.flow)
      : {
          name: `${parent.name}/${step.id}`,
          source: await core.flowRuns.copies.source(parent.flowHash),
          flow: itemFlow(parent.flow, step),
        };
  if (isTrial(parent) && step.kind === "flow") runnable.name = trialName(runnable.name);
  const isolated = (step.parallel ?? 1) > 1 && runnable.flow.steps.some(mayWrite);
  const below = { parentId: id, parentRunId: runId, ancestors, isolated, startedBy };
  return (scope) => {
    const args =
      step.kind === "flow"
        ? checkArguments(runnable.flow, renderValue(step.with, scope))
        : itemArguments(parent.flow, step, scope);
    return { projectId, runnable, input: { args }, below };
  };
}

function mayWrite(step: Step): boolean {
  if (gateCommands(step).length > 0) return true;
  return step.kind === "prompt"
    ? step.permissions !== "read_only"
    : step.kind !== "ask" && step.kind !== "set";
}

/** Tells a fault of the flow, which fails the step, from one of the database, which is tried again. */
function asRefusal<Value>(fill: () => Value): Value {
  try {
    return fill();
  } catch (error) {
    throw new Refusal("invalid", messageOf(error));
  }
}
