import { type AuditActor, recordAudit } from "../auth/audit.ts";
import { messageOf, Refusal } from "../errors.ts";
import { updateSettings } from "../settings/read-settings.ts";
import type { DataFolder, Settings } from "../settings/settings.ts";
import type { Store } from "../store/store.ts";
import { chooseAgent } from "./list-agents.ts";

export const agentRoles = ["default_agent", "orchestrator", "proposer"] as const;
type AgentRole = (typeof agentRoles)[number];

/** Why an agent cannot take a role, or null. */
export function whyUnfit(setup: DataFolder, role: AgentRole, name: string | undefined): string | null {
  if (name === undefined) return "No agent is installed. Install one of those listed, and sign in to it.";
  try {
    const { kind } = chooseAgent(setup, name);
    return kind === "model" && role === "default_agent"
      ? `"${name}" is a plain model with no tools, so it cannot run steps. Choose an agent.`
      : null;
  } catch (error) {
    return messageOf(error);
  }
}

/** Null leaves a role's agent to the server. */
type Choices = Partial<Record<AgentRole, string | null> & Pick<Settings, "concurrency" | "sandbox">>;

/** Writes into `config.yaml` which agents run, and how. */
export async function chooseAgents(store: Store, by: AuditActor, choices: Choices): Promise<void> {
  const problems = agentRoles.flatMap(
    (role) => (choices[role] && whyUnfit(store, role, choices[role])) || [],
  );
  if (problems.length > 0) throw new Refusal("invalid", problems.join("\n"));
  for (const [key, value] of Object.entries(choices)) {
    if (value === undefined) continue;
    updateSettings(store.dataDir, [key], value ?? undefined);
    await recordAudit(store, by, "settings_changed", `${key}: ${value ?? "not set"}`);
  }
}
