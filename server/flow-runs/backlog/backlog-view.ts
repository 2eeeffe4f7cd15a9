import { titleOf } from "../../engine/title.ts";
import type { Core } from "../../store/core.ts";
import type { FlowRunHead } from "../../store/flow-run.ts";
import { readPrerequisites } from "./prerequisites.ts";

export type BacklogView = {
  held: boolean;
  /** When it is released by itself. */
  starts_at: string | null;
  /** The prerequisites whose work is not ready. With none, one that is not held waits for its turn. */
  blocked_by: { id: number; title: string }[];
};

/** What each of these flow runs waits for, if it is in the backlog. */
export async function backlogViews(core: Core, heads: FlowRunHead[]): Promise<Map<number, BacklogView>> {
  const waiting = heads.filter(({ state }) => state.status === "backlog");
  const ids = new Set(waiting.flatMap(({ state }) => state.after ?? []));
  const blocking = new Map(
    (await readPrerequisites(core, [...ids]))
      .filter(({ standing }) => standing === "pending" || standing === "lost")
      .map(({ id, head }) => [id, { id, title: titleOf(head) }]),
  );
  return new Map(
    waiting.map(({ id, state: { backlog, after = [] } }) => [
      id,
      {
        held: backlog?.held === true,
        starts_at: backlog?.until === undefined ? null : new Date(backlog.until).toISOString(),
        blocked_by: after.flatMap((each) => blocking.get(each) ?? []),
      },
    ]),
  );
}
