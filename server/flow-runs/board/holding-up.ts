import type { Core } from "../../store/core.ts";

/** More of them would not fit a query's parameters. The rest keep their place by age. */
const MOST = 200;

/**
 * The waiting flow runs that others come after, with how many. A follow-up or a child stands for the work
 * that it belongs to. It starts from the prerequisites, so the number of cards does not matter.
 */
export async function readHoldingUp({ db }: Core): Promise<Map<number, number>> {
  const rows = await db.prisma.$queryRaw<{ id: number; others: number }[]>`
    WITH RECURSIVE "work"("id", "others") AS (
      SELECT "afterId", COUNT(*) FROM "Prerequisite" GROUP BY "afterId"
      UNION ALL
      SELECT f."id", w."others" FROM "work" w, "FlowRun" f
      WHERE f."startKey" = 'follows:' || w."id" OR f."parentId" = w."id")
    SELECT w."id", SUM(w."others") AS "others" FROM "work" w
    WHERE (SELECT "lane" FROM "FlowRun" WHERE "id" = w."id") = 'needs_you'
    GROUP BY w."id" ORDER BY w."id" LIMIT ${MOST}`;
  return new Map(rows.map(({ id, others }) => [Number(id), Number(others)]));
}
