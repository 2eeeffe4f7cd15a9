import { type AuditActor, recordAudit } from "../auth/audit.ts";
import { Refusal } from "../errors.ts";
import { updateSettings } from "../settings/read-settings.ts";
import type { Settings } from "../settings/settings.ts";
import type { Store } from "../store/store.ts";
import { roles, whyNot } from "./diagnose.ts";

/** Null leaves a role's agent to the server. */
type Choices = Partial<
  Record<(typeof roles)[number], string | null> & Pick<Settings, "concurrency" | "sandbox">
>;

/** Writes into `config.yaml` which agents run, and how. */
export async function chooseAgents(store: Store, by: AuditActor, choices: Choices): Promise<void> {
  const problems = roles.flatMap((role) => (choices[role] && whyNot(store, role, choices[role])) || []);
  if (problems.length > 0) throw new Refusal("invalid", problems.join("\n"));
  for (const [key, value] of Object.entries(choices)) {
    if (value === undefined) continue;
    updateSettings(store.dataDir, [key], value ?? undefined);
    await recordAudit(store, by, "settings_changed", `${key}: ${value ?? "not set"}`);
  }
}
