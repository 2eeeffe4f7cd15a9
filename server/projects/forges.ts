import { existsSync } from "node:fs";
import { type AuditActor, recordAudit } from "../auth/audit.ts";
import { messageOf, Refusal } from "../errors.ts";
import { type Forge, findForge } from "../forges/find-forge.ts";
import type { ForgeEntry } from "../forges/kinds.ts";
import { readOrigin } from "../forges/origin.ts";
import { updateSettings } from "../settings/read-settings.ts";
import type { Store } from "../store/store.ts";
import { findRepository } from "../workspace/git/find-repository.ts";
import { setUpOutsideGit } from "../workspace/worktrees/set-up.ts";
import { listProjects, type Project } from "./projects.ts";

/** The forges in the settings, without their tokens. */
export function listForges(store: Store) {
  return Object.entries(store.settings().forges).map(([host, { kind, api_url }]) => ({
    host,
    kind,
    api_url: api_url?.replace(/\/\/[^/]*@/, "//") ?? null,
  }));
}

/** The forges, and the one that each project's pull requests go to. */
export async function describeForges(store: Store) {
  const projects = await listProjects(store);
  return {
    items: listForges(store),
    projects: await Promise.all(projects.map((project) => describeOrigin(store, project))),
  };
}

/** The forge that a project's origin is on. */
export async function forgeOf(store: Store, { name, path }: Project): Promise<Forge> {
  const address = (await findRepository(store, path))?.origin;
  const origin = address ? await readOrigin(address) : null;
  const forge = origin && findForge(origin, store.settings().forges);
  if (forge) return forge;
  throw new Refusal(
    "invalid",
    origin
      ? `No forge is set up for ${origin.host}. Add it in Settings → Projects, or with \`needs-you forge set\`.`
      : `The project ${name} has no origin on a forge.`,
  );
}

async function describeOrigin(store: Store, { id, path, setup }: Project) {
  const plain = { project_id: id, problem: null, git: false, origin: null };
  if (!existsSync(path)) return { ...plain, problem: "The folder is missing on this server." };
  const forges = store.settings().forges;
  try {
    const found = await findRepository(store, path);
    if (!found && setup) return { ...plain, problem: setUpOutsideGit(path) };
    const origin = found?.origin ? await readOrigin(found.origin) : null;
    if (!origin) return { ...plain, git: found !== null };
    const { host, repository } = origin;
    return {
      ...plain,
      git: true,
      origin: { host, repository, forge: findForge(origin, forges)?.kind ?? null },
    };
  } catch (error) {
    return { ...plain, problem: messageOf(error) };
  }
}

/** The host as config.yaml spells it, which may be in another case. */
const keyOf = (store: Store, host: string) =>
  Object.keys(store.settings().forges).find((key) => key.toLowerCase() === host.toLowerCase());

export async function setForge(store: Store, by: AuditActor, host: string, entry: ForgeEntry) {
  const key = keyOf(store, host) ?? host;
  const { webhook_secret } = store.settings().forges[key] ?? {};
  updateSettings(store.dataDir, ["forges", key], { ...(webhook_secret && { webhook_secret }), ...entry });
  await recordAudit(store, by, "forge_set", host);
  return { host };
}

export async function removeForge(store: Store, by: AuditActor, host: string) {
  const key = keyOf(store, host);
  if (!key) throw new Refusal("not_found", `There is no forge ${host}.`);
  updateSettings(store.dataDir, ["forges", key], undefined);
  await recordAudit(store, by, "forge_removed", host);
  return { host };
}
