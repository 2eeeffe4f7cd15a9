import { saveLeftOver } from "../flow-runs/save-flow-run.ts";
import type { Store } from "../store/store.ts";
import { hasExpired, listSpares, removeAbandonedSpares, removeSpares } from "../workspace/spares/spares.ts";
import { cleanWorktrees } from "./clean-worktrees.ts";
import { expireAgentFolders } from "./expire-agent-folders.ts";
import { expireAttachmentFolders, expireAttachments } from "./expire-attachments.ts";
import { expireLogs } from "./expire-logs.ts";
import { expireRows } from "./expire-rows.ts";
import { compactMirrors, expireSnapshots } from "./expire-snapshots.ts";

const HOUR_MS = 60 * 60_000;
/** Soon, for a server that never runs for an hour; but not while it starts. */
const FIRST_MS = 5 * 60_000;

/** Each returns how many things it removed. All are safe to do in several processes at once. */
const chores: Record<string, (store: Store, now: number, signal?: AbortSignal) => Promise<number>> = {
  logs: expireLogs,
  agent_folders: expireAgentFolders,
  attachments: expireAttachments,
  attachment_folders: expireAttachmentFolders,
  async worktrees(store, now, signal) {
    await saveLeftOver(store, signal);
    return (await cleanWorktrees(store, now, signal)).length;
  },
  async spares(store, now) {
    const expired = listSpares(store).filter((spare) => hasExpired(spare, now));
    await removeSpares(store, expired);
    await removeAbandonedSpares(store);
    return expired.length;
  },
  async snapshots(store, now, signal) {
    const count = await expireSnapshots(store, now, signal);
    await compactMirrors(store, signal);
    return count;
  },
  rows: expireRows,
};

export async function doUpkeep(store: Store, now: number, signal?: AbortSignal): Promise<void> {
  const removed: Record<string, number> = {};
  for (const [chore, work] of Object.entries(chores)) {
    try {
      if (!signal?.aborted) removed[chore] = await work(store, now, signal);
    } catch (err) {
      store.logger.error({ err, chore }, "Upkeep failed, and will be tried again in an hour");
    }
  }
  if (Object.values(removed).some(Boolean)) store.logger.info({ removed }, "Upkeep removed what had expired");
}

/** Between passes it is one timer. */
export function startUpkeep(store: Store): { close(): Promise<void> } {
  const closing = new AbortController();
  let timer: NodeJS.Timeout;
  // Whoever comes back after a crash expects the work on its branch.
  let pass = saveLeftOver(store, closing.signal).catch((err) =>
    store.logger.error({ err }, "Could not look for work that is not yet on its branch"),
  );
  function plan(ms: number) {
    timer = setTimeout(() => {
      pass = pass.then(() => doUpkeep(store, Date.now(), closing.signal)).then(() => plan(HOUR_MS));
    }, ms).unref();
  }
  plan(FIRST_MS);
  return {
    async close() {
      closing.abort();
      await pass;
      clearTimeout(timer);
    },
  };
}
