import { hash } from "node:crypto";
import { Refusal } from "../errors.ts";
import { findLeaks, type Unpublished } from "../secrets/find-leaks.ts";
import { readSecrets } from "../secrets/read-secrets.ts";
import { updateWorkspace } from "../workspace/workspace.ts";
import type { OperationContext } from "./operation.ts";
import { storedWorkspaceOf } from "./workspaces.ts";

const MAX_LISTED = 20;

/**
 * Call it before work is pushed or merged. If the commits contain a secret, or something that looks like a key, it
 * waits for a person, and throws if they deny it.
 */
export async function checkForSecrets(
  { core, project, live, flowRun }: OperationContext,
  work: Unpublished,
): Promise<void> {
  const { mask } = await readSecrets(core, project.id);
  const leaks = await findLeaks(core, mask, work, live.signal);
  if (leaks.length === 0) return;
  const more = leaks.length > MAX_LISTED ? [`and ${leaks.length - MAX_LISTED} more`] : [];
  const places = [...leaks.slice(0, MAX_LISTED), ...more].join("\n");
  const key = hash("sha256", leaks.join("\n"), "base64url");
  // A merge comes here again each time that it is woken.
  const workspace = await storedWorkspaceOf(core, flowRun);
  if (workspace?.allowedLeaks === key) return;
  const title = "This work may contain a secret. Publish it anyway?";
  if (await live.askPermission({ key, scope: key, scope_label: "these same places", title, input: places })) {
    if (workspace) await updateWorkspace(core, workspace, { allowedLeaks: key });
    return;
  }
  live.signal.throwIfAborted();
  throw new Refusal(
    "forbidden",
    `Nothing was published, because the work may contain a secret. Remove it from the commits themselves, since a later commit would leave it in the history.\n${places}`,
  );
}
