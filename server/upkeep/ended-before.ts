import { DAY_MS } from "../flows/duration.ts";
import type { Store } from "../store/store.ts";

/** The flow run, if it ended at least `days` ago. */
export function endedBefore({ db }: Store, id: number, now: Date | number, days: number, projectId?: number) {
  const since = { lte: new Date(Number(now) - days * DAY_MS) };
  return db.prisma.flowRun.findFirst({ where: { id, projectId, lane: "ended", since } });
}
