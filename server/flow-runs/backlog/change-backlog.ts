import { type Actor, type BacklogInput, system } from "../../engine/events.ts";
import { Refusal } from "../../errors.ts";
import { checkArguments } from "../../flows/arguments.ts";
import { bindArguments } from "../../flows/bind-arguments.ts";
import { maskArguments, maskOf } from "../../secrets/mask-typed.ts";
import type { Core } from "../../store/core.ts";
import type { FlowRun } from "../../store/flow-run.ts";
import { advanceBacklog, readAfterAdvancing } from "./advance-backlog.ts";
import { inBacklogTurn } from "./in-backlog-turn.ts";
import { checkAfter } from "./prerequisites.ts";

const startInput = (at?: number): BacklogInput =>
  at !== undefined && at > Date.now() ? { type: "held", until: at } : { type: "released" };

/** Releases a held flow run, now or at a time. It may still wait for its prerequisites or its turn. */
export async function release(core: Core, id: number, at: number | undefined, actor: Actor) {
  await core.flowRuns.dispatch(id, startInput(at), actor);
  return readAfterAdvancing(core, id);
}

export async function hold(core: Core, id: number, actor: Actor): Promise<FlowRun> {
  return (await core.flowRuns.dispatch(id, { type: "held" }, actor)).flowRun;
}

/** Releases all that are held, or those of one project. Returns their ids. */
export async function releaseAll(
  core: Core,
  { projectId, at }: { projectId?: number; at?: number },
  actor: Actor,
): Promise<number[]> {
  const held = await core.db.prisma.flowRun.findMany({
    where: { projectId, lane: "backlog", held: 1 },
    orderBy: [{ rank: "asc" }, { id: "asc" }],
    select: { id: true },
  });
  const released = await Promise.all(
    held.map(({ id }) =>
      core.flowRuns.dispatch(id, startInput(at), actor).then(
        () => [id],
        (error) => {
          const leftMeanwhile = error instanceof Refusal && error.code === "action_not_available";
          if (leftMeanwhile) return [];
          throw error;
        },
      ),
    ),
  );
  await advanceBacklog(core);
  return released.flat();
}

/** `args` are merged into the current ones, and null resets one. A null title brings the default back. */
export type Edit = { title?: string | null; args?: Record<string, unknown>; after?: number[] };

export async function editFlowRun(core: Core, id: number, edit: Edit, actor: Actor): Promise<FlowRun> {
  await inBacklogTurn(core, async () => {
    const { flow, flowHash, state, projectId } = await core.flowRuns.head(id);
    const { copies } = core.flowRuns;
    const [mask, source] = await Promise.all([maskOf(core, projectId), copies.source(flowHash)]);
    const args =
      edit.args && maskArguments(mask, checkArguments(flow, { ...state.args, ...edit.args }), source);
    const after = edit.after && (await checkAfter(core, edit.after, actor, id));
    const copy = args && (await copies.save(source, bindArguments(flow, args)));
    await core.flowRuns.dispatch(
      id,
      { type: "edited", title: mask.data(edit.title), args, after },
      actor,
      copy,
    );
  });
  return readAfterAdvancing(core, id);
}

/** Puts a flow run just before another in the backlog, or with null at its end. */
export function move(core: Core, id: number, before: number | null, actor: Actor): Promise<FlowRun> {
  return inBacklogTurn(core, async () => {
    if (before === id) throw new Refusal("invalid", "A flow run cannot be put before itself.");
    const rank = (await freeRank(core, id, before)) ?? (await respace(core, id, before));
    return (await core.flowRuns.dispatch(id, { type: "moved", rank }, actor)).flowRun;
  });
}

async function readOrder({ db }: Core, without: number) {
  const rows = await db.prisma.flowRun.findMany({
    where: { OR: [{ lane: "backlog" }, { cause: "prerequisite" }], id: { not: without } },
    orderBy: [{ rank: "asc" }, { id: "asc" }],
    select: { id: true, rank: true },
  });
  return rows.map(({ id, rank }) => ({ id, rank: rank ?? id }));
}

/** A new flow run's rank is its id, so the end stays below the next whole number. */
async function freeRank(core: Core, id: number, before: number | null): Promise<number | undefined> {
  const order = await readOrder(core, id);
  const index = before === null ? order.length : order.findIndex((each) => each.id === before);
  if (index < 0) throw new Refusal("conflict", `Flow run ${before} is not in the backlog.`);
  const upper = order[index]?.rank ?? Math.floor(order.at(-1)?.rank ?? 0) + 1;
  const lower = order[index - 1]?.rank ?? upper - 2;
  // A rank passes through JSON and both databases, so it keeps well within a float's precision.
  return upper - lower > 2 ** -16 ? (lower + upper) / 2 : undefined;
}

/** After many moves into the same gap, there is no number left in it. */
async function respace(core: Core, id: number, before: number | null): Promise<number> {
  const order = await readOrder(core, id);
  await Promise.allSettled(
    order.map((each, index) => core.flowRuns.dispatch(each.id, { type: "moved", rank: index }, system)),
  );
  return (before === null ? order.length : order.findIndex((each) => each.id === before)) - 0.5;
}
