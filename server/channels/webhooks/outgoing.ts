import { recordAudit } from "../../auth/audit.ts";
import type { Member } from "../../auth/roles.ts";
import { Refusal } from "../../errors.ts";
import { DAY_MS } from "../../flows/duration.ts";
import type { OutgoingWebhook } from "../../store/generated/sqlite/client.ts";
import { makeDue } from "../outbox/deliveries.ts";
import type { Sender } from "../outbox/outbox.ts";
import { listenersChanged } from "../outbox/stored-listeners.ts";
import type { EventType } from "./event-types.ts";
import { schemes } from "./schemes.ts";
import { pauseErrors, webhookDestination } from "./webhook-channel.ts";

type Fields = { name: string; url: string; events: EventType[] };

const columnsOf = ({ name, url, events }: Fields) => ({
  name,
  url,
  events: JSON.stringify([...new Set(events)]),
});

/** It leaves the secret out. */
function view({ id, name, url, events, paused }: OutgoingWebhook) {
  return { id, name, url, events: JSON.parse(events) as EventType[], paused };
}

async function find({ db }: Sender, id: number): Promise<OutgoingWebhook> {
  const row = await db.prisma.outgoingWebhook.findUnique({ where: { id } });
  if (!row) throw new Refusal("not_found", `There is no outgoing webhook ${id}.`);
  return row;
}

async function changed(server: Sender, admin: Member, how: string, row: OutgoingWebhook) {
  listenersChanged(server.db);
  // The rest of the address may be a secret.
  await recordAudit(server, admin, `outgoing_webhook_${how}`, `${row.name}: to ${new URL(row.url).host}`);
  return view(row);
}

async function update(
  server: Sender,
  admin: Member,
  how: string,
  id: number,
  data: Partial<OutgoingWebhook>,
) {
  await find(server, id);
  return changed(server, admin, how, await server.db.prisma.outgoingWebhook.update({ where: { id }, data }));
}

export async function listOutgoing({ db }: Sender) {
  return (await db.prisma.outgoingWebhook.findMany({ orderBy: { id: "asc" } })).map(view);
}

export async function createOutgoing(server: Sender, admin: Member, fields: Fields) {
  const secret = schemes.standard.newSecret();
  const data = { ...columnsOf(fields), secret, createdAt: new Date() };
  const row = await server.db.prisma.outgoingWebhook.create({ data });
  return { ...(await changed(server, admin, "created", row)), secret };
}

export function changeOutgoing(server: Sender, admin: Member, id: number, fields: Fields) {
  return update(server, admin, "changed", id, columnsOf(fields));
}

export async function pauseOutgoing(server: Sender, admin: Member, id: number, paused: boolean) {
  const webhook = await update(server, admin, paused ? "paused" : "resumed", id, { paused });
  if (!paused) await makeDue(server, { channel: "webhook", destination: String(id) }, pauseErrors);
  return webhook;
}

export async function replaceOutgoingSecret(server: Sender, admin: Member, id: number) {
  const secret = schemes.standard.newSecret();
  const old = { oldSecret: (await find(server, id)).secret, oldSecretUntil: new Date(Date.now() + DAY_MS) };
  return { ...(await update(server, admin, "secret_replaced", id, { secret, ...old })), secret };
}

export async function testOutgoing(server: Sender, id: number): Promise<void> {
  const message = { type: "test", at: Date.now() };
  await server.outbox.enqueue("webhook", webhookDestination(await find(server, id)), message);
}

export async function removeOutgoing(server: Sender, admin: Member, id: number): Promise<void> {
  const row = await find(server, id);
  await server.db.prisma.outgoingWebhook.deleteMany({ where: { id } });
  await server.outbox.forget("webhook", webhookDestination(row).id);
  await changed(server, admin, "removed", row);
}
