import { chmodSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { messageOf, Refusal } from "../errors.ts";
import { tryLock } from "./try-lock.ts";

export const sqliteFile = (dataDir: string) => join(dataDir, "needs-you.db");

/** The folder holds sessions, keys and transcripts, so it is its owner's alone. */
export function makeDataFolder(dataDir: string): void {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    const { uid, mode } = statSync(dataDir);
    const sharedLikeTmp = mode & 0o1000;
    if (uid === process.getuid?.() && !sharedLikeTmp) chmodSync(dataDir, 0o700);
  } catch (error) {
    throw new Refusal("invalid", `Cannot use ${dataDir} as the data folder: ${messageOf(error)}`);
  }
}

/** Keeps a second server out, and returns the function that releases the lock. */
export function lockDataFolder(dataDir: string): () => void {
  makeDataFolder(dataDir);
  try {
    // The short wait lets a restart follow at once on a kill.
    const unlock = tryLock(join(dataDir, "serve.lock"), 2000);
    if (unlock) return unlock;
  } catch (error) {
    throw new Refusal("unavailable", `Cannot use ${dataDir} as the data folder: ${messageOf(error)}`);
  }
  throw new Refusal(
    "conflict",
    `Another server is already running on the data folder ${dataDir}. Stop it, or choose another folder with --data. "needs-you login" prints a link to it.`,
  );
}
