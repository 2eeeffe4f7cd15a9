import { realpath } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { z } from "zod";
import { type AuditActor, recordAudit } from "../auth/audit.ts";
import { describeBudget } from "../engine/usage.ts";
import { Refusal } from "../errors.ts";
import { flowSchema } from "../flows/flow-schema.ts";
import { expandHome } from "../processes/boundary.ts";
import { isWithin } from "../processes/paths.ts";
import { accessSchema, describeAccess } from "../settings/access.ts";
import { openLanes } from "../store/flow-run.ts";
import { clearRaise } from "../store/ledger.ts";
import type { Store } from "../store/store.ts";
import { counted } from "../text/counted.ts";
import { findRepository } from "../workspace/git/find-repository.ts";
import { setUpOutsideGit } from "../workspace/worktrees/set-up.ts";
import { accessOf } from "./project-access.ts";
import { addProject, dailyBudget, freeName, type Project, realFolder } from "./projects.ts";
import { activeTriggers, pauseTriggers } from "./triggers.ts";

const command = z
  .string()
  .trim()
  .max(16_000, "must be at most 16,000 characters")
  .regex(/^[^\0]*$/, "must be a shell command")
  .nullish();

/** What an admin may set. Null removes a value. */
export const projectFields = z.strictObject({
  name: z
    .string()
    .trim()
    .min(1)
    .max(100, "must be at most 100 characters")
    .regex(/^\P{Cc}*$/u, "must be one line of text")
    .optional(),
  setup: command.describe("A shell command that prepares each new worktree."),
  preview: command.describe("A shell command that serves a flow run's work, such as `npm run dev`."),
  setup_every_time: z
    .boolean()
    .optional()
    .describe("Run the set-up when each flow run starts, and never ahead of time."),
  budget: flowSchema.shape.budget.nullish().describe("What the project's flow runs may spend in a day."),
  at_once: z.int().min(1).max(10_000).nullish().describe("How many of its flow runs may work at once."),
  early_drafts: z
    .boolean()
    .optional()
    .describe("Whether `ticket` opens a draft pull request before it asks."),
  access: accessSchema.nullish().describe("What its steps may reach beyond the sandbox's defaults."),
});

type Fields = z.infer<typeof projectFields>;

export function projectView(project: Project) {
  const { id, name, path, setup, demo, atOnce } = project;
  return {
    id,
    name,
    path,
    setup,
    setup_every_time: Boolean(project.setupEveryTime),
    preview: project.preview,
    demo,
    at_once: atOnce,
    early_drafts: project.earlyDrafts === true,
    access: accessOf(project),
    budget: dailyBudget(project),
  };
}

export async function createProject(store: Store, actor: AuditActor, folder: string, fields: Fields) {
  const typed = expandHome(folder);
  if (!isAbsolute(typed)) {
    throw new Refusal("invalid", `Give the whole path of the folder, from / or ~, and not "${folder}".`);
  }
  const path = await realFolder(typed);
  const known = await store.db.prisma.project.findUnique({ where: { path } });
  if (known?.removedAt === null) {
    throw new Refusal("conflict", `${path} is already the project "${known.name}".`);
  }
  // The sandbox leaves projects open to agents.
  if (!known && isWithin(path, await realpath(store.dataDir))) {
    throw new Refusal("invalid", `${path} is part of the server's data folder, so it cannot be a project.`);
  }
  if (fields.setup) await requireGit(store, path);
  await claimName(store, fields.name, path);
  const project = await addProject(store, path, fields.name);
  await recordAudit(store, actor, "project_added", `${project.name}: ${path}`);
  return changeProject(store, actor, project, fields);
}

export async function changeProject(store: Store, actor: AuditActor, project: Project, fields: Fields) {
  const {
    name = project.name,
    setup = project.setup,
    preview = project.preview,
    budget = dailyBudget(project),
  } = fields;
  const limits = budget ? describeBudget(budget) : "";
  const grants = describeAccess(fields.access ?? null);
  const access = fields.access === undefined ? project.access : grants ? JSON.stringify(fields.access) : null;
  const setupEveryTime = (fields.setup_every_time ?? project.setupEveryTime) || null;
  const { at_once: atOnce = project.atOnce, early_drafts: earlyDrafts = project.earlyDrafts } = fields;
  const data = {
    name,
    access,
    atOnce,
    setupEveryTime,
    earlyDrafts,
    setup: setup || null,
    preview: preview || null,
    budget: limits ? JSON.stringify(budget) : null,
  };
  if (data.setup && data.setup !== project.setup) await requireGit(store, project.path);
  await claimName(store, name, project.path);
  // What is saved is what holds, so it replaces what people have added on cards today.
  const wasRaised = fields.budget !== undefined && (await clearRaise(store, project.id));
  const changes = [
    data.name !== project.name && `renamed to ${name}`,
    data.access !== project.access && `access ${grants ? `set to ${grants}` : "removed"}`,
    atOnce !== project.atOnce && `limit ${atOnce ? `of ${atOnce} at once` : "removed"}`,
    !earlyDrafts !== !project.earlyDrafts && `early drafts turned ${earlyDrafts ? "on" : "off"}`,
    // A command may hold a secret, and the audit log is kept for good.
    data.setup !== project.setup && `set-up command ${setup ? "changed" : "removed"}`,
    setupEveryTime !== project.setupEveryTime &&
      `set-up runs ${setupEveryTime ? "every time" : "ahead of time"}`,
    data.preview !== project.preview && `preview command ${preview ? "changed" : "removed"}`,
    (data.budget !== project.budget || wasRaised) && `daily budget ${limits ? `of ${limits}` : "removed"}`,
  ].filter(Boolean);
  if (changes.length === 0) return project;
  const changed = await store.db.prisma.project.update({ where: { id: project.id }, data });
  await recordAudit(store, actor, "project_changed", `${project.name}: ${changes.join(", ")}`);
  return changed;
}

/** Its files and its history stay, and adding the folder again brings it back. Returns the triggers that it paused. */
export async function removeProject(store: Store, actor: AuditActor, { id, name, path }: Project) {
  const { prisma } = store.db;
  const open = await prisma.flowRun.count({
    where: { projectId: id, lane: { in: [...openLanes] } },
  });
  if (open > 0) {
    throw new Refusal(
      "conflict",
      `${name} still has ${counted(open, "open flow run")}. It can be removed once each has ended or been stopped.`,
    );
  }
  const paused = await activeTriggers(store, id);
  await prisma.$transaction([
    prisma.project.update({ where: { id }, data: { removedAt: new Date() } }),
    ...pauseTriggers(store, id),
  ]);
  await recordAudit(store, actor, "project_removed", `${name}: ${path}`);
  return paused;
}

async function requireGit(store: Store, path: string): Promise<void> {
  if (await findRepository(store, path)) return;
  throw new Refusal("invalid", setUpOutsideGit(path));
}

/** A removed project gives its name up. */
async function claimName(store: Store, name: string | undefined, path: string): Promise<void> {
  const projects = store.db.prisma.project;
  const holder = name === undefined ? null : await projects.findUnique({ where: { name } });
  if (!holder || holder.path === path) return;
  if (!holder.removedAt) throw new Refusal("conflict", `Another project is named "${name}".`);
  const aside = await freeName(store, `${name}-removed`);
  await projects.update({ where: { id: holder.id }, data: { name: aside } });
}
