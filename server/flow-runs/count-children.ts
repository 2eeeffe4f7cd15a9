import type { Core } from "../store/core.ts";

/** How many child flow runs have each status. */
export async function countChildren({ db }: Core, parentId: number) {
  const groups = await db.prisma.flowRun.groupBy({ by: "status", where: { parentId }, _count: true });
  return Object.fromEntries(groups.map(({ status, _count }) => [status, _count]));
}
