import { rm } from "node:fs/promises";
import { join } from "node:path";
import { attachmentFoldersRoot } from "../attachments/attachment-files.ts";
import { DAY_MS } from "../flows/duration.ts";
import { entriesOf } from "../processes/paths.ts";
import type { Store } from "../store/store.ts";
import { endedBefore } from "./ended-before.ts";

/** How long an upload waits to be sent with something. */
const UNSENT_MS = 7 * DAY_MS;

/** An attachment expires with the logs of the last flow run that used it. Returns how many were removed. */
export async function expireAttachments(store: Store, now: number): Promise<number> {
  const { prisma } = store.db;
  const days = store.settings().keep_logs_days;
  const uses = await prisma.attachmentUse.findMany();
  const needed = new Set<string>();
  for (const [id, own] of Map.groupBy(uses, ({ flowRunId }) => flowRunId)) {
    if (await endedBefore(store, id, now, days)) continue;
    for (const { attachmentId } of own) needed.add(attachmentId);
  }
  const used = new Set(uses.map(({ attachmentId }) => attachmentId));
  const all = await prisma.attachment.findMany({ select: { id: true, createdAt: true } });
  const expired = all.filter(({ id, createdAt }) =>
    used.has(id) ? !needed.has(id) : Number(createdAt) < now - UNSENT_MS,
  );
  for (const { id } of expired) {
    await prisma.$transaction([
      prisma.attachment.deleteMany({ where: { id } }),
      prisma.attachmentUse.deleteMany({ where: { attachmentId: id } }),
    ]);
  }
  return expired.length;
}

/** The copies on disk are made again when needed, so they go as soon as their flow run has ended. */
export async function expireAttachmentFolders(store: Store): Promise<number> {
  const root = attachmentFoldersRoot(store.dataDir);
  let count = 0;
  for (const { name } of entriesOf(root).filter((entry) => /^\d+$/.test(entry.name))) {
    if (await store.db.prisma.flowRun.count({ where: { id: Number(name), lane: { not: "ended" } } }))
      continue;
    await rm(join(root, name), { recursive: true, force: true });
    count++;
  }
  return count;
}
