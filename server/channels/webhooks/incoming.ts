import { isLoopback } from "../../auth/address.ts";
import { recordAudit } from "../../auth/audit.ts";
import type { Member } from "../../auth/roles.ts";
import { Refusal } from "../../errors.ts";
import type { Core } from "../../store/core.ts";
import type { IncomingWebhook } from "../../store/generated/sqlite/client.ts";
import { readFiring, requireProject, targetOf } from "../trigger.ts";
import { checkMapping, type Mapping } from "./mapping.ts";
import { type SchemeName, schemes } from "./schemes.ts";

/** `base` is the address that the admin reaches the server at, which a webhook's own begins with. */
type Editor = { admin: Member; base: string };
type Fields = Mapping & { name: string; project?: number | string; flow: string };

export const schemeOf = (row: IncomingWebhook) => row.scheme as SchemeName;
export const mappingOf = ({ args, condition }: IncomingWebhook): Mapping => ({
  args: JSON.parse(args),
  condition,
});

/** It leaves the secret out. */
function view(row: IncomingWebhook, base: string) {
  const { id, name, flow, paused } = row;
  return {
    id,
    name,
    url: `${base}/api/hooks/${id}`,
    /** Whether only this machine can reach `url`. */
    loopback: isLoopback(new URL(base).hostname),
    scheme: schemeOf(row),
    project_id: row.projectId,
    flow,
    ...mappingOf(row),
    paused,
    last: readFiring(row.last),
  };
}

async function find({ db }: Core, id: number): Promise<IncomingWebhook> {
  const row = await db.prisma.incomingWebhook.findUnique({ where: { id } });
  if (!row) throw new Refusal("not_found", `There is no incoming webhook ${id}.`);
  return row;
}

/** The columns for these fields, once they have been checked against the flow. */
async function columnsOf(core: Core, { name, project, flow, args, condition }: Fields) {
  const target = await targetOf(core, project, flow);
  checkMapping(target.runnable.flow, { args, condition });
  return { name, projectId: target.project.id, flow, args: JSON.stringify(args), condition };
}

/** Some senders make the secret themselves. */
function secretFor(scheme: SchemeName, chosen: string | undefined): string {
  if (chosen === undefined) return schemes[scheme].newSecret();
  if (schemes[scheme].accepts(chosen)) return chosen;
  throw new Refusal("invalid", "A Standard Webhooks secret is whsec_ followed by base64.");
}

async function changed(core: Core, { admin, base }: Editor, how: string, row: IncomingWebhook) {
  await recordAudit(core, admin, `incoming_webhook_${how}`, `${row.name}: starts ${row.flow}`);
  return view(row, base);
}

async function update(core: Core, by: Editor, how: string, id: number, data: Partial<IncomingWebhook>) {
  return changed(core, by, how, await core.db.prisma.incomingWebhook.update({ where: { id }, data }));
}

export async function listIncoming({ db }: Core, base: string) {
  return (await db.prisma.incomingWebhook.findMany({ orderBy: { id: "asc" } })).map((row) => view(row, base));
}

export async function createIncoming(
  core: Core,
  by: Editor,
  fields: Fields & { scheme: SchemeName; secret?: string },
) {
  const { scheme } = fields;
  const secret = secretFor(scheme, fields.secret);
  const data = { ...(await columnsOf(core, fields)), scheme, secret, createdAt: new Date() };
  const row = await core.db.prisma.incomingWebhook.create({ data });
  return { ...(await changed(core, by, "created", row)), secret };
}

export async function changeIncoming(core: Core, by: Editor, id: number, fields: Fields) {
  const { projectId } = await find(core, id);
  const columns = await columnsOf(core, { ...fields, project: fields.project ?? projectId });
  return update(core, by, "changed", id, columns);
}

export async function pauseIncoming(core: Core, by: Editor, id: number, paused: boolean) {
  const { projectId } = await find(core, id);
  if (!paused) await requireProject(core, projectId);
  return update(core, by, paused ? "paused" : "resumed", id, { paused });
}

export async function replaceIncomingSecret(core: Core, by: Editor, id: number, chosen: string | undefined) {
  const secret = secretFor(schemeOf(await find(core, id)), chosen);
  return { ...(await update(core, by, "secret_replaced", id, { secret })), secret };
}

export async function removeIncoming(core: Core, by: Editor, id: number): Promise<void> {
  const row = await find(core, id);
  await core.db.prisma.incomingWebhook.deleteMany({ where: { id } });
  await changed(core, by, "removed", row);
}
