import type { Progress } from "../engine/state.ts";
import type { CommitHook } from "./flow-run.ts";
import { type FlowRunFilter, noSuchFlowRun } from "./read-flow-runs.ts";
import type { Store } from "./store.ts";

// The one rule of who sees what: a flow run with `privateTo` exists for that member alone, whatever anyone's role.

/** A member's id. Undefined for a reader who is no single member, such as a group chat, a webhook or the metrics. */
export type Viewer = string | undefined;

export function maySee(viewer: Viewer, { privateTo }: { privateTo?: Progress["privateTo"] | null }): boolean {
  return !privateTo || privateTo === viewer;
}

/** Put this in the `AND` of each query whose flow runs are shown or counted. The board's indexes hold the column. */
export function visibleTo(viewer: Viewer): FlowRunFilter {
  return viewer === undefined ? { privateTo: null } : { OR: [{ privateTo: null }, { privateTo: viewer }] };
}

/** Those of these flow runs that the viewer must not learn of. */
export async function hiddenAmong({ db }: Store, viewer: Viewer, ids: number[]): Promise<Set<number>> {
  const select = { id: true, privateTo: true };
  const rows = await db.prisma.flowRun.findMany({ where: { id: { in: ids } }, select });
  return new Set(rows.flatMap((row) => (maySee(viewer, row) ? [] : row.id)));
}

/** Refuses a hidden flow run as one that does not exist. */
export async function requireVisible(store: Store, viewer: Viewer, id: number): Promise<void> {
  if ((await hiddenAmong(store, viewer, [id])).size > 0) throw noSuchFlowRun(id);
}

/** Keeps the column that queries read. Few commits change it, so it is apart from the row's own update. */
export const writeVisibility: CommitHook = async (tx, commits) => {
  for (const { flowRun, events } of commits) {
    const { id, terminal, privateTo = null } = flowRun.state;
    if (terminal && events.some(({ type }) => type === "started" || type === "shared" || type === "unshared"))
      await tx.query(`UPDATE "FlowRun" SET "privateTo" = ? WHERE "id" = ?`, [privateTo, id]);
  }
};
