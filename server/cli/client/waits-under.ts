import type { FlowRunSummary } from "../../flow-runs/views.ts";
import { get } from "./api.ts";

// Lists leave out results, which may be large.
const list = async (filter: object) =>
  (await get<{ items: FlowRunSummary[] }>("/flow-runs", { ...filter })).items;

/** Returns a reader of the flow run, if it waits, or else of those that wait at any depth below it. */
export function waitsUnder(top: number): () => Promise<FlowRunSummary[]> {
  const isUnder = new Map([[top, true]]);

  async function leadsToTop(id: number | null | undefined): Promise<boolean> {
    // A child is newer than its parent.
    if (!id || id < top) return false;
    if (!isUnder.has(id)) isUnder.set(id, await leadsToTop((await list({ search: `#${id}` }))[0]?.parent_id));
    return isUnder.get(id) === true;
  }

  return async () => {
    const found = await list({ status: "waiting", search: `#${top}` });
    if (found.length > 0) return found;
    for (const waiting of await list({ status: "waiting", limit: 200 })) {
      if (await leadsToTop(waiting.parent_id)) found.unshift(waiting);
    }
    return found;
  };
}
