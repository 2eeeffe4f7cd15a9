import { rm } from "node:fs/promises";
import { join } from "node:path";
import { agentFoldersRoot } from "../agents/access/agent-folder.ts";
import { followUpsOf } from "../flow-runs/follow-ups.ts";
import { entriesOf } from "../processes/paths.ts";
import type { Store } from "../store/store.ts";
import { endedBefore } from "./ended-before.ts";

/** The agents' own copies of a flow run's conversations expire with its logs. Returns how many flow runs lost theirs. */
export async function expireAgentFolders(store: Store, now: number, signal?: AbortSignal): Promise<number> {
  const days = store.settings().keep_logs_days;
  const root = agentFoldersRoot(store.dataDir);
  let count = 0;
  for (const { name } of entriesOf(root)) {
    if (signal?.aborted) break;
    if (!/^\d+$/.test(name)) continue;
    if (!(await endedBefore(store, await lastFollowUp(store, Number(name)), now, days))) continue;
    await rm(join(root, name), { recursive: true, force: true });
    count++;
  }
  return count;
}

/** A follow-up continues the sessions of the flow run that it follows. */
async function lastFollowUp(store: Store, id: number): Promise<number> {
  const next = (await followUpsOf(store, [id])).get(id);
  return next === undefined ? id : lastFollowUp(store, next);
}
