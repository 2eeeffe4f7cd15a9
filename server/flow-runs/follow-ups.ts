import { hasEnded } from "../engine/state.ts";
import type { FlowRunHead } from "../store/flow-run.ts";
import type { Store } from "../store/store.ts";

/** Start keys are unique, so a flow run has at most one follow-up, and one piece of work has one writer. */
export const followUpKey = (id: number) => `follows:${id}`;

/** The follow-up of each of these flow runs that has one. */
export async function followUpsOf({ db }: Store, ids: number[]): Promise<Map<number, number>> {
  if (ids.length === 0) return new Map();
  const followed = new Map(ids.map((id) => [followUpKey(id), id]));
  const rows = await db.prisma.flowRun.findMany({
    where: { startKey: { in: [...followed.keys()] } },
    select: { id: true, startKey: true },
  });
  return new Map(rows.map(({ id, startKey }) => [followed.get(startKey ?? "") ?? 0, id]));
}

/** The ids of the flow runs that make up one piece of work, oldest first. */
export async function wholeWorkOf(store: Store, { id, state }: FlowRunHead): Promise<number[]> {
  const ids = [...(state.follows?.earlier ?? [])];
  for (let next: number | undefined = id; next !== undefined; ) {
    ids.push(next);
    next = hasEnded(state) ? (await followUpsOf(store, [next])).get(next) : undefined;
  }
  return ids;
}

/** The id that its agents' sessions are kept under, which a follow-up shares with the flow runs before it. */
export const sessionOwnerOf = ({ id, state }: FlowRunHead) => state.follows?.earlier[0] ?? id;
