import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join as shellJoin, split } from "shlex";
import { type AuditActor, recordAudit } from "../auth/audit.ts";
import { messageOf, Refusal } from "../errors.ts";
import { type Access, accessSchema, describeAccess } from "../settings/access.ts";
import { updateSettings } from "../settings/read-settings.ts";
import type { Store } from "../store/store.ts";
import { signInHome } from "./access/own-home.ts";
import { agentRoles } from "./choose-agents.ts";
import { installFolder } from "./install/installed-program.ts";
import { defaultAgentName, listAgents } from "./list-agents.ts";

/** A command line is split into words as a shell would, but nothing in it is expanded. */
export type AgentChange = { name: string; command?: string | string[]; new?: boolean } & Partial<
  Pick<Access, "env" | "hosts">
>;

const find = (store: Store, name: string) =>
  listAgents(store).find((agent) => agent.name.toLowerCase() === name.toLowerCase());

/** Writes an agent's command and grants into `config.yaml`. What is left out stays as it is. */
export async function saveAgent(
  store: Store,
  by: AuditActor,
  { name, command, new: isNew, ...grants }: AgentChange,
) {
  const given = checkGrants(grants);
  const existing = find(store, name);
  const words = command === undefined ? undefined : wordsOf(command);
  if (
    existing?.kind === "model" ||
    existing?.kind === "demo" ||
    (existing && (isNew || (words && existing.kind !== "configured")))
  )
    throw new Refusal("conflict", `"${name}" is already the name of an agent or model. Choose another name.`);
  if (!existing && !words)
    throw new Refusal("not_found", `There is no agent "${name}". Install it, or give its command.`);
  if (!existing && !/^[A-Za-z][\w-]{0,63}$/.test(name))
    throw new Refusal("invalid", "A name starts with a letter, and has up to 64 letters, digits, - and _.");

  const key = existing?.name ?? name;
  const before = store.settings().agents[key]?.access ?? accessSchema.parse({});
  const usual = defaultAgentName(store);
  if (words) updateSettings(store.dataDir, ["agents", key, "command"], words);
  for (const list of ["env", "hosts"] as const) {
    const values = grants[list] && given[list];
    if (values && String(values) !== String(before[list]))
      updateSettings(store.dataDir, ["agents", key, "access", list], values);
  }
  // An entry in the file would otherwise take over as the default agent.
  if (usual && defaultAgentName(store) !== usual) updateSettings(store.dataDir, ["default_agent"], usual);
  const granted = describeAccess(store.settings().agents[key]?.access ?? null);
  const said = [words && `command ${shellJoin(words)}`, granted || "no grants"].filter(Boolean).join("; ");
  await recordAudit(store, by, "settings_changed", `agent ${key}: ${said}`);
}

function checkGrants(grants: Partial<Access>): Access {
  const { data, error } = accessSchema.safeParse(grants);
  if (data) return data;
  const problems = error.issues.map(
    ({ path: [list], message }) => `Each entry of "${String(list)}" ${message}.`,
  );
  throw new Refusal("invalid", [...new Set(problems)].join("\n"));
}

function wordsOf(command: string | string[]): string[] {
  let words: string[];
  try {
    words = typeof command === "string" ? split(command) : command;
  } catch (error) {
    throw new Refusal("invalid", `The command cannot be read: ${messageOf(error)}`);
  }
  if (!words[0]) throw new Refusal("invalid", "The command must start with a program.");
  if (words.some((word) => /\p{Cc}/u.test(word)))
    throw new Refusal("invalid", "The command must be one line, with no control characters.");
  if (/^\w+=/.test(words[0]))
    throw new Refusal(
      "invalid",
      "The command must start with a program. Set variables under `env` in config.yaml.",
    );
  return words;
}

/** Deletes an agent's installed program, its sign-in home, its entry in `config.yaml` and the roles that name it. */
export async function removeAgent(store: Store, by: AuditActor, name: string): Promise<void> {
  const agent = find(store, name);
  if (!agent || agent.kind === "model") throw new Refusal("not_found", `There is no agent "${name}".`);
  const folder = installFolder(store.dataDir, agent.name.toLowerCase());
  if (agent.kind === "demo" || (agent.kind === "known" && !existsSync(folder)))
    throw new Refusal(
      "conflict",
      `${agent.label} is not installed in the data folder, so there is nothing to remove.`,
    );
  if (agent.kind !== "configured") await rm(folder, { recursive: true, force: true });
  // A built-in agent may still be on the PATH, and keeps its settings.
  if (agent.kind !== "known") {
    const settings = store.settings();
    for (const role of agentRoles)
      if (settings[role]?.toLowerCase() === name.toLowerCase())
        updateSettings(store.dataDir, [role], undefined);
    if (settings.agents[agent.name]) updateSettings(store.dataDir, ["agents", agent.name], undefined);
    await rm(signInHome(store.dataDir, agent.name), { recursive: true, force: true });
  }
  await recordAudit(store, by, "settings_changed", `removed the agent ${agent.name}`);
}
