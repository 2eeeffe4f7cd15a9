import { hash } from "node:crypto";
import { actionNames } from "../engine/actions.ts";
import type { Actor } from "../engine/events.ts";
import type { Core } from "../store/core.ts";
import { followUpsOf } from "./follow-ups.ts";

/** Two senders may choose the same idempotency key, so it is hashed with the sender. */
export function hashKey(actor: Actor, key: string): string {
  return hash("sha256", JSON.stringify([actor.kind === "person" ? actor.id : actor.name, key]), "base64url");
}

/** The short form that history records. */
export const recordedKey = (actor: Actor, key: string | undefined) => key && hashKey(actor, key).slice(0, 16);

/** Whether the action or message with this key was carried out, for a sender who got no reply. */
export async function hasArrived(core: Core, id: number, key: string, actor: Actor): Promise<boolean> {
  const { prisma } = core.db;
  const data = { contains: `"key":"${recordedKey(actor, key)}"` };
  const type = { in: [...actionNames, "message", "started"] };
  // A message to an ended flow run goes on to its parent or its follow-up.
  for (let at: number | undefined = id; at !== undefined; ) {
    if (await prisma.historyEvent.count({ where: { flowRunId: at, type, data } })) return true;
    const row: { parentId: number | null } | null = await prisma.flowRun.findUnique({
      where: { id: at },
      select: { parentId: true },
    });
    at = row?.parentId ?? (await followUpsOf(core, [at])).get(at);
  }
  return false;
}
