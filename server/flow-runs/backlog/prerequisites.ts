import type { Actor } from "../../engine/events.ts";
import { hasEnded } from "../../engine/state.ts";
import { titleOf } from "../../engine/title.ts";
import { Refusal } from "../../errors.ts";
import type { Core } from "../../store/core.ts";
import type { FlowRunHead } from "../../store/flow-run.ts";
import { maySee } from "../../store/visibility.ts";
import { followUpsOf } from "../follow-ups.ts";

/** `ready`: others may build on its work. `lost`: it was stopped or failed. */
type Standing = "pending" | "ready" | "done" | "lost";

/** `head` is the newest flow run of that work: the one with this id, or its follow-up. */
export type Prerequisite = { id: number; head: FlowRunHead; standing: Standing };

function standingOf({ state }: FlowRunHead): Standing {
  if (hasEnded(state)) return state.status === "done" ? "done" : "lost";
  return state.ready ? "ready" : "pending";
}

async function readNewest(core: Core, ids: number[]): Promise<Map<number, FlowRunHead>> {
  const heads = new Map<number, FlowRunHead>();
  for (let from = 0; from < ids.length; from += 500) {
    const found = await core.flowRuns.heads({ where: { id: { in: ids.slice(from, from + 500) } } });
    const followUps = await followUpsOf(
      core,
      found.flatMap(({ id, state }) => (hasEnded(state) ? id : [])),
    );
    const newer = await readNewest(core, [...followUps.values()]);
    for (const head of found) heads.set(head.id, newer.get(followUps.get(head.id) ?? 0) ?? head);
  }
  return heads;
}

const noSuchPrerequisite = (id: number) =>
  new Refusal("invalid", `There is no flow run ${id} to come after.`);

/** The flow runs with these ids, in that order, and how far each has come. */
export async function readPrerequisites(core: Core, ids: number[] = []): Promise<Prerequisite[]> {
  const heads = await readNewest(core, ids);
  return ids.map((id) => {
    const head = heads.get(id);
    if (!head) throw noSuchPrerequisite(id);
    return { id, head, standing: standingOf(head) };
  });
}

export function describeLost(lost: Prerequisite[]): string {
  const each = lost.map(
    ({ head }) =>
      `#${head.id} (${titleOf(head)}) ${head.state.status === "failed" ? "failed" : "was stopped"}`,
  );
  return `${each.join(", and ")}. This flow run depends on ${lost.length > 1 ? "them" : "it"}.`;
}

/** Returns the list without repeats. `id` is the flow run that it is for, if that exists already. */
export async function checkAfter(core: Core, after: number[], actor: Actor, id?: number): Promise<number[]> {
  const ids = [...new Set(after)];
  const found = await readPrerequisites(core, ids);
  for (const { head } of found) {
    if (!maySee(actor.kind === "person" ? actor.id : undefined, head.state))
      throw noSuchPrerequisite(head.id);
    if (head.state.terminal)
      throw new Refusal(
        "invalid",
        `Flow run ${head.id} is a session in a terminal, so it has no work here to build on.`,
      );
    if (head.parentId !== null)
      throw new Refusal(
        "invalid",
        `Flow run ${head.id} is a child of ${head.ancestors[0]}. Put this one after ${head.ancestors[0]} instead.`,
      );
  }
  const cycle =
    id === undefined
      ? undefined
      : await findCycle(
          core,
          id,
          found.map(({ head }) => head.id),
        );
  if (cycle) {
    const path = cycle.map((each) => `#${each}`).join(" after ");
    throw new Refusal("invalid", `That would make a cycle, in which none could start: ${path}.`);
  }
  return ids;
}

async function findCycle({ db }: Core, id: number, after: number[]): Promise<number[] | undefined> {
  const edges = Map.groupBy(await db.prisma.prerequisite.findMany(), ({ flowRunId }) => flowRunId);
  const reachedFrom = new Map(after.map((each) => [each, id]));
  for (const [reached] of reachedFrom)
    for (const { afterId } of edges.get(reached) ?? [])
      if (!reachedFrom.has(afterId)) reachedFrom.set(afterId, reached);
  if (!reachedFrom.has(id)) return undefined;
  const cycle = [id];
  do cycle.unshift(reachedFrom.get(cycle[0] ?? id) ?? id);
  while (cycle[0] !== id);
  return cycle;
}
