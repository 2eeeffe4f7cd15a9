import { z } from "zod";
import { type AuditActor, recordAudit } from "../auth/audit.ts";
import { Refusal } from "../errors.ts";
import type { Project } from "../projects/projects.ts";
import type { Store } from "../store/store.ts";
import { SHORTEST_SECRET } from "../text/secret-forms.ts";

const MAX_SECRETS = 100;
// All variables together must fit the system's limit, which is 1 MB on macOS.
const MAX_BYTES = { each: 64 * 1024, together: 512 * 1024 };

export const secretFields = z.strictObject({
  name: z
    .string()
    .regex(/^[A-Za-z_]\w{0,99}$/, "must be a variable's name: letters, digits and _, such as NPM_TOKEN")
    .refine(
      (name) => !/^(?:PATH|HOME|PWD|TMPDIR|PROJECT_DIR|NEEDS_YOU_.*|__proto__)$/.test(name),
      "is a variable that Needs You sets itself",
    ),
  value: z
    .string()
    .refine(
      (value) => value.trim().length >= SHORTEST_SECRET,
      `must have at least ${SHORTEST_SECRET} characters, or masking it would hide ordinary text`,
    )
    .refine((value) => Buffer.byteLength(value) <= MAX_BYTES.each, "must be at most 64 KB")
    .refine((value) => !value.includes("\0") && value.isWellFormed(), "must be text, with no NUL character"),
});

/** Never with their values. */
export async function listSecrets({ db }: Store, project: Project) {
  const rows = await db.prisma.projectSecret.findMany({
    where: { projectId: project.id },
    select: { name: true, setBy: true, setAt: true },
    orderBy: { name: "asc" },
  });
  return rows.map(({ name, setBy, setAt }) => ({ name, set_by: setBy, set_at: setAt.toISOString() }));
}

export async function setSecret(
  store: Store,
  actor: AuditActor,
  project: Project,
  { name, value }: z.infer<typeof secretFields>,
) {
  const secrets = store.db.prisma.projectSecret;
  const projectId = project.id;
  const others = await secrets.findMany({ where: { projectId, name: { not: name } } });
  const bytes = others.reduce((sum, other) => sum + Buffer.byteLength(other.value), Buffer.byteLength(value));
  if (others.length >= MAX_SECRETS || bytes > MAX_BYTES.together) {
    const limit = `A project can have up to ${MAX_SECRETS} secrets, of 512 KB in all.`;
    throw new Refusal("too_large", `${limit} Remove one from ${project.name} first.`);
  }
  const fields = { value, setBy: actor.name, setAt: new Date() };
  await secrets.upsert({
    where: { projectId_name: { projectId, name } },
    create: { projectId, name, ...fields },
    update: fields,
  });
  await recordAudit(store, actor, "secret_set", `${project.name}: ${name}`);
  return { name };
}

export async function removeSecret(store: Store, actor: AuditActor, project: Project, name: string) {
  const where = { projectId: project.id, name };
  const { count } = await store.db.prisma.projectSecret.deleteMany({ where });
  if (count === 0) throw new Refusal("not_found", `${project.name} has no secret named ${name}.`);
  await recordAudit(store, actor, "secret_removed", `${project.name}: ${name}`);
  return { name };
}
