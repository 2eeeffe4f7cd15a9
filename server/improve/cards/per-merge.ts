import { dayOf } from "../../store/ledger.ts";
import type { Store } from "../../store/store.ts";

const MAX_DAYS = 30;
const MAX_MERGES = 1000;

type Merge = { cards: number; waitingMs: number };

function figuresOf(merges: Merge[]) {
  const mean = (of: (merge: Merge) => number) =>
    Number((merges.reduce((sum, merge) => sum + of(merge), 0) / merges.length).toFixed(3));
  return {
    merges: merges.length,
    cards_per_merge: mean(({ cards }) => cards),
    waiting_minutes_per_merge: mean(({ waitingMs }) => waitingMs / 60_000),
  };
}

/** The cards and waiting time per merged change of a flow, on each of the last days that had any. Null if there are none. */
export async function readPerMerge({ db }: Store, projectId: number, flow: string) {
  const newest = await db.prisma.merge.findMany({
    where: { projectId, flow },
    select: { at: true, cards: true, waitingMs: true },
    orderBy: { at: "desc" },
    take: MAX_MERGES,
  });
  if (newest.length === 0) return null;
  const days = [...Map.groupBy(newest, ({ at }) => dayOf(at))].slice(0, MAX_DAYS).reverse();
  return {
    ...figuresOf(days.flatMap(([, merges]) => merges)),
    days: days.map(([day, merges]) => ({ day, ...figuresOf(merges) })),
  };
}
