import {
  closeSync,
  constants,
  fstatSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import writeFileAtomic from "write-file-atomic";
import { textOf } from "../../processes/paths.ts";

const SYNC_MS = 250;
const LARGEST = 1024 * 1024;

/** Any other field could make the user's own agent call an address, or run a command, of a step's choosing. */
const tokenField = /^((access|refresh|id)_?(token)?|last_refresh|expires(_?at)?|expiry_date)$/i;

/** Whether a JSON file has a token that its agent may refresh. */
export function holdsTokens(path: string): boolean {
  return (
    path.endsWith(".json") && statSync(path).size < LARGEST && /"refresh_?(token)?"\s*:/i.test(textOf(path))
  );
}

/**
 * Lends a sign-in file to a sandbox as a copy. A refresh uses up the old token, so new tokens travel both ways: to
 * the user's terminal, and from there to other flow runs. Returns the function that removes the copy.
 */
export function lendSignIn(original: string, copy: string): () => void {
  let theirs = textOf(original);
  let ours = theirs;
  if (!theirs) return () => {};
  replaceFile(copy, ours);

  function sync() {
    try {
      const latest = textOf(original);
      const refreshed = latest === theirs ? readCopy(copy) : ours;
      if (latest !== theirs) {
        replaceFile(copy, latest);
        [theirs, ours] = [latest, latest];
      } else if (refreshed !== ours) {
        const before = JSON.parse(theirs);
        const after = JSON.stringify(withTokens(before, JSON.parse(refreshed)), null, 2);
        if (after !== JSON.stringify(before, null, 2)) writeFileAtomic.sync(original, after, { mode: 0o600 });
        [theirs, ours] = [textOf(original), refreshed];
      }
    } catch {
      // One of them is half written or gone, and the next round looks again.
    }
  }
  const timer = setInterval(sync, SYNC_MS).unref();
  return () => {
    clearInterval(timer);
    sync();
    rmSync(copy, { force: true, recursive: true });
  };
}

function withTokens(stored: unknown, given: unknown, field = ""): unknown {
  if (typeof stored !== "object" || stored === null)
    return tokenField.test(field) && given && typeof given === typeof stored ? given : stored;
  const entries = Object.entries(stored).map(([name, value]) => [
    name,
    withTokens(value, Object(given)[name], name),
  ]);
  return Array.isArray(stored) ? entries.map(([, value]) => value) : Object.fromEntries(entries);
}

/** A step may have left a link or a pipe in the copy's place. */
function readCopy(path: string): string {
  const file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(file);
    return stats.isFile() && stats.size < LARGEST ? readFileSync(file, "utf8") : "";
  } finally {
    closeSync(file);
  }
}

/** Writes a file in a folder that a step can change, without following a link that it left there. */
export function replaceFile(path: string, text: string): void {
  const fresh = `${path}.${crypto.randomUUID()}`;
  writeFileSync(fresh, text, { flag: "wx", mode: 0o600 });
  renameSync(fresh, path);
}
