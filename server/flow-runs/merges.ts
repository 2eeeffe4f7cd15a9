import type { Core } from "../store/core.ts";
import { topIdOf } from "../store/flow-run.ts";
import { rowInserter } from "../store/insert-rows.ts";
import { wholeWorkOf } from "./follow-ups.ts";
import { readPastCards, waitingMs } from "./past-cards.ts";

const insertMerges = rowInserter(
  "Merge",
  ["key", "flowRunId", "workId", "flow", "projectId", "at", "cards", "waitingMs"],
  "ON CONFLICT DO NOTHING",
);

/**
 * Counts a merged change: a local merge, or a pull request that anyone merged. `key` is the pull request's address,
 * or else the commit. "Since you were away" and Insights both read what this writes.
 */
export async function countMerge(core: Core, flowRunId: number, key: string, at = new Date()): Promise<void> {
  const top = await core.flowRuns.head(topIdOf(await core.flowRuns.head(flowRunId)));
  const first = await core.flowRuns.head(top.state.follows?.earlier[0] ?? top.id);
  const earlier = await core.db.prisma.merge.findFirst({
    where: { workId: first.id },
    orderBy: { at: "desc" },
  });
  const cards = (await readPastCards(core, await wholeWorkOf(core, top))).filter(
    ({ wait }) => wait.at > (earlier?.at.getTime() ?? 0),
  );
  const work = { workId: first.id, flow: first.name, projectId: first.projectId };
  const row = { key, flowRunId, ...work, at, cards: cards.length, waitingMs: waitingMs(cards, at.getTime()) };
  await core.db.transaction((tx) => insertMerges(tx, [row]));
}
