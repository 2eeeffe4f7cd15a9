import { isLoopback } from "../../auth/address.ts";
import { Refusal } from "../../errors.ts";
import type { Core } from "../../flow-runs/core.ts";
import type { IncomingWebhook } from "../../store/generated/sqlite/client.ts";
import { readFiring, targetOf } from "../trigger.ts";
import { checkMapping, type Mapping } from "./mapping.ts";
import { type SchemeName, schemes } from "./schemes.ts";

type Fields = Mapping & { name: string; project?: number | string; flow: string };

export const schemeOf = (row: IncomingWebhook) => row.scheme as SchemeName;
export const mappingOf = ({ args, condition }: IncomingWebhook): Mapping => ({
  args: JSON.parse(args),
  condition,
});

/** It leaves the secret out. */
export function incomingView(row: IncomingWebhook, base: string) {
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

export async function findIncoming({ db }: Core, id: number): Promise<IncomingWebhook> {
  const row = await db.prisma.incomingWebhook.findUnique({ where: { id } });
  if (!row) throw new Refusal("not_found", `There is no incoming webhook ${id}.`);
  return row;
}

/** The columns for these fields, once they have been checked against the flow. */
export async function incomingColumns(core: Core, { name, project, flow, args, condition }: Fields) {
  const { projectId, runnable } = await targetOf(core, project, flow);
  checkMapping(runnable.flow, { args, condition });
  return { name, projectId, flow, args: JSON.stringify(args), condition };
}

/** Some senders make the secret themselves. */
export function secretFor(scheme: SchemeName, chosen: string | undefined): string {
  if (chosen === undefined) return schemes[scheme].newSecret();
  if (schemes[scheme].accepts(chosen)) return chosen;
  throw new Refusal("invalid", "A Standard Webhooks secret is whsec_ followed by base64.");
}
