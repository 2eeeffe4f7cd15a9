import { existsSync } from "node:fs";
import { type AuditActor, recordAudit } from "../auth/audit.ts";
import { messageOf, Refusal } from "../errors.ts";
import { findForge, parseOrigin } from "../forges/find-forge.ts";
import { updateSettings } from "../settings/read-settings.ts";
import type { Settings } from "../settings/settings.ts";
import type { Store } from "../store/store.ts";
import { findRepository } from "../workspace/find-repository.ts";
import { listProjects, type Project } from "./projects.ts";

/** The forges in the settings, less their tokens, and the one that each project's pull requests go to. */
export async function describeForges(store: Store) {
  const items = Object.entries(store.settings().forges).map(([host, { kind, api_url }]) => ({
    host,
    kind,
    api_url: api_url?.replace(/\/\/[^/]*@/, "//") ?? null,
  }));
  const projects = await listProjects(store);
  return { items, projects: await Promise.all(projects.map((project) => describeOrigin(store, project))) };
}

async function describeOrigin(store: Store, { id, path }: Project) {
  const plain = { project_id: id, problem: null, git: false, origin: null };
  if (!existsSync(path)) return { ...plain, problem: "The folder is missing on this server." };
  const forges = store.settings().forges;
  try {
    const found = await findRepository(store, path);
    const parsed = found?.origin && parseOrigin(found.origin);
    if (!found?.origin || !parsed) return { ...plain, git: found !== null };
    const { url, repository } = parsed;
    const host = url.protocol.startsWith("http") ? url.host : url.hostname;
    const forge = findForge(found.origin, forges)?.kind ?? null;
    return { ...plain, git: true, origin: { host, repository, forge } };
  } catch (error) {
    return { ...plain, problem: messageOf(error) };
  }
}

/** `host` is in lower case, and the file may spell it otherwise. */
export async function setForge(
  store: Store,
  by: AuditActor,
  host: string,
  entry: Settings["forges"][string],
) {
  const key = Object.keys(store.settings().forges).find((known) => known.toLowerCase() === host) ?? host;
  updateSettings(store.dataDir, ["forges", key], entry);
  await recordAudit(store, by, "forge_set", host);
  return { host };
}

export async function removeForge(store: Store, by: AuditActor, host: string) {
  if (!Object.hasOwn(store.settings().forges, host))
    throw new Refusal("not_found", `There is no forge ${host}.`);
  updateSettings(store.dataDir, ["forges", host], undefined);
  await recordAudit(store, by, "forge_removed", host);
  return { host };
}
