import { z } from "zod";
import type { Actor } from "../engine/events.ts";
import { statuses } from "../engine/state.ts";
import { Refusal } from "../errors.ts";
import { argumentsFor } from "../flow-runs/past-arguments.ts";
import { type Beginning, beginFlowRun } from "../flow-runs/start-flow-run.ts";
import { trialName } from "../flow-runs/trials.ts";
import { storedWorkspaceOf } from "../flow-runs/workspaces.ts";
import type { Budget, Flow } from "../flows/flow.ts";
import type { Core } from "../store/core.ts";
import type { FlowRunHead } from "../store/flow-run.ts";
import { isInGit } from "../workspace/workspace.ts";

export const MAX_TRIALS = 10;

export type TrialRequest = {
  projectId: number;
  name: string;
  source: string;
  flow: Flow;
  /** The flow runs whose inputs are tried. */
  ids: number[];
  /** For all of them together. The minutes bind where cost is unknown. */
  budget: { usd: number; minutes: number };
  /** With the same key, the same trials are not started twice. */
  key?: string;
  /** Called as each one starts. If it throws, no more are started. */
  onStart?(id: number): Promise<void>;
};

export type Trial = { of: number; id: number };

/** Runs past inputs for real against a version of the flow, each from the files that it first had. */
export async function startTrials(core: Core, request: TrialRequest, actor: Actor): Promise<Trial[]> {
  const ids = [...new Set(request.ids)];
  if (ids.length === 0 || ids.length > MAX_TRIALS)
    throw new Refusal("invalid", `A trial takes 1 to ${MAX_TRIALS} flow runs.`);
  const { name, source, flow, projectId, key } = request;
  const budget = shareOf(request.budget, ids.length, flow.budget);
  const runnable = {
    name: trialName(name),
    source,
    flow: { ...flow, workspace: "worktree" as const, budget },
  };

  // All are checked before any starts.
  const inputs = new Map<number, Beginning["input"]>();
  for (const id of ids) inputs.set(id, await inputOf(core, await core.flowRuns.head(id), request));
  const trials: Trial[] = [];
  for (const [of, input] of inputs) {
    const { id } = await beginFlowRun(
      core,
      { projectId, runnable, input, origin: { type: "trial" }, key: key && `${key}:${of}` },
      actor,
    );
    trials.push({ of, id });
    await request.onStart?.(id);
  }
  return trials;
}

function shareOf(total: TrialRequest["budget"], count: number, own: Budget = {}): Budget {
  return {
    ...own,
    usd: Math.min(total.usd / count, own.usd ?? Infinity),
    minutes: Math.min(total.minutes / count, own.minutes ?? Infinity),
  };
}

async function inputOf(core: Core, past: FlowRunHead, { name, projectId, flow }: TrialRequest) {
  if (past.name !== name || past.projectId !== projectId)
    throw new Refusal("invalid", `Flow run ${past.id} is not one of ${name} in this project.`);
  const workspace = await storedWorkspaceOf(core, past);
  if (workspace && !isInGit(workspace))
    throw new Refusal("invalid", `A trial needs a worktree, and flow run ${past.id} worked outside git.`);
  const fork = { flow_run_id: past.id, commit: workspace?.start, step: flow.steps[0]?.id ?? "", steps: {} };
  return { args: argumentsFor(flow, past.state.args), fork };
}

export type TrialOffer = Pick<TrialRequest, "ids" | "budget">;

const outline = z.object({ status: z.enum(statuses), waits: z.int() });

export const trialOutcomeSchema = z.object({ of: z.int(), id: z.int(), was: outline, now: outline });

export type TrialOutcome = z.infer<typeof trialOutcomeSchema>;

/** How a trial went, beside the flow run that it repeats. */
export async function outcomeOf(core: Core, { of, id }: Trial): Promise<TrialOutcome> {
  const outlineOf = async (flowRunId: number) => ({
    status: (await core.flowRuns.head(flowRunId)).state.status,
    waits: await core.db.prisma.historyEvent.count({ where: { flowRunId, type: "wait" } }),
  });
  return { of, id, was: await outlineOf(of), now: await outlineOf(id) };
}
