import { hash } from "node:crypto";
import { lstatSync, readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { TICK_MS } from "../../file-clock.ts";
import { readable, type Status, statOf } from "./status.ts";

// In a small worktree, looking at every file costs far less than starting git in its sandbox. So the last status stands
// until a file changes, in the worktree or in its git folder.

/** The look blocks the server, for about 5 ms for each 1,000 files. */
const MAX_FILES = 2000;
const LARGEST_INDEX = MAX_FILES * 100;

type Look = { fingerprint: string; newest: number; skipped: string[] };

const known = new LRUCache<string, { status: Status; fingerprint?: string }>({ max: 200 });

const ignoredFolders = (status?: Status) =>
  new Set(status?.ignored.filter((path) => path.endsWith("/")).map(readable));

/** A worktree's status. It calls `read` only if something has changed since the last time. */
export async function statusOf(root: string, read: () => Promise<Status>): Promise<Status> {
  const last = known.get(root);
  const look = lookAt(root, ignoredFolders(last?.status));
  if (look && look.fingerprint === last?.fingerprint) return last.status;
  // A change within the same tick would not show in the next look, so it has to be in this status.
  const unsettled = look ? look.newest + TICK_MS - Date.now() : 0;
  if (unsettled > 0) await sleep(Math.min(unsettled, TICK_MS));
  const status = await read();
  const ignored = ignoredFolders(status);
  const isComplete = look?.skipped.every((folder) => ignored.has(folder));
  known.set(root, { status, fingerprint: isComplete ? look?.fingerprint : undefined });
  return status;
}

/** Gives up on a large worktree, and where times are in whole seconds. */
function lookAt(root: string, ignored: Set<string>): Look | undefined {
  if ((statOf(root, ".git/index")?.size ?? 0) > LARGEST_INDEX) return undefined;
  const lines: string[] = [];
  const skipped: string[] = [];
  let newest = 0;
  try {
    for (const folders = [""]; folders.length > 0; ) {
      const folder = folders.pop();
      const entries = readdirSync(`${root}/${folder}`, { withFileTypes: true });
      if (lines.length + entries.length > MAX_FILES) return undefined;
      for (const entry of entries) {
        const path = folder + entry.name;
        if (entry.isDirectory()) {
          lines.push(path);
          if (ignored.has(`${path}/`)) skipped.push(`${path}/`);
          else if (path !== ".git/objects") folders.push(`${path}/`);
          continue;
        }
        const { ino, size, ctimeMs } = lstatSync(`${root}/${path}`);
        newest = Math.max(newest, ctimeMs);
        lines.push(`${path}\0${ino} ${size} ${ctimeMs}`);
      }
    }
  } catch {
    // A step is at work there, or a name is not UTF-8.
    return undefined;
  }
  return newest % 1000 === 0 ? undefined : { fingerprint: hash("sha1", lines.join("\0")), newest, skipped };
}
