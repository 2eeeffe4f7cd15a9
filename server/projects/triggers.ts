import type { Store } from "../store/store.ts";

/** The names of the schedules and incoming webhooks that would still start flows in a project. */
export async function activeTriggers({ db: { prisma } }: Store, projectId: number): Promise<string[]> {
  const query = {
    where: { projectId, paused: false },
    select: { name: true },
    orderBy: { id: "asc" },
  } as const;
  const [schedules, webhooks] = [
    await prisma.schedule.findMany(query),
    await prisma.incomingWebhook.findMany(query),
  ];
  return [
    ...schedules.map(({ name }) => `the schedule “${name}”`),
    ...webhooks.map(({ name }) => `the webhook “${name}”`),
  ];
}

/** The writes that pause them, for the transaction that removes the project. */
export function pauseTriggers({ db: { prisma } }: Store, projectId: number) {
  return [
    prisma.schedule.updateMany({ where: { projectId }, data: { paused: true, nextAt: null } }),
    prisma.incomingWebhook.updateMany({ where: { projectId }, data: { paused: true } }),
  ];
}
