import { existsSync, mkdirSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { entriesOf, textOf } from "../../processes/paths.ts";
import type { DataFolder } from "../../settings/settings.ts";
import type { Store } from "../../store/store.ts";
import { removeFolder } from "../worktrees/remove-worktree.ts";

// A spare is a worktree that was checked out and set up ahead of time, at the path where it will stay. Each has a
// folder of the same name in <data>/spares, which holds its record. Only this machine can use it, so it has no row.

export type Spare = {
  projectPath: string;
  root: string;
  commit: string;
  /** What its set-up command could read outside the worktree, and the state of that when it began. */
  watched: string[];
  key: string;
  setUpFiles: string | null;
  bytes: number;
  preparedAt: number;
};

/** The branch that a spare is on until a flow run takes it. */
export const SPARE_BRANCH = "needs-you-spare";

/** What the network gives can change unseen, so no spare is used once it is this old. */
const MAX_AGE_MS = 12 * 60 * 60_000;
const READY = "ready.json";
const OWNER = "owner";
/** Longer than any set-up may take. */
const ABANDONED_MS = 2 * 60 * 60_000;

/** The spares that this process is preparing, handing over or removing. */
const held = new Set<string>();

const sparesIn = ({ dataDir }: DataFolder) => join(realpathSync(dataDir), "spares");

export const recordFolder = (store: DataFolder, root: string) => join(sparesIn(store), basename(root));

/** The spares that are ready, the newest first. */
export function listSpares(store: DataFolder, projectPath?: string): Spare[] {
  return entriesOf(sparesIn(store))
    .flatMap(({ parentPath, name }) => textOf(join(parentPath, name, READY)) || [])
    .map((text): Spare => JSON.parse(text))
    .filter((spare) => projectPath === undefined || spare.projectPath === projectPath)
    .sort((a, b) => b.preparedAt - a.preparedAt);
}

export const hasExpired = ({ preparedAt }: Spare, now = Date.now()) => now - preparedAt > MAX_AGE_MS;

/** Marks a worktree as this process's, so that it is removed if the process dies. */
export function holdSpare(store: DataFolder, root: string): void {
  mkdirSync(recordFolder(store, root), { recursive: true });
  markOwner(recordFolder(store, root));
  held.add(root);
}

/** Writing over a file makes the file system flush it, which a start would wait for. */
function markOwner(folder: string): void {
  const [file, pid] = [join(folder, OWNER), String(process.pid)];
  if (textOf(file) !== pid) writeFileSync(file, pid);
}

export function offerSpare(store: DataFolder, spare: Spare): void {
  const folder = recordFolder(store, spare.root);
  writeFileSync(join(folder, "draft"), JSON.stringify(spare), { mode: 0o600, flush: true });
  renameSync(join(folder, "draft"), join(folder, READY));
  held.delete(spare.root);
}

/** Of all the processes that try, one gets it. */
export function takeSpare(store: DataFolder, { root }: Spare): boolean {
  const folder = recordFolder(store, root);
  try {
    // First, so that it never looks abandoned.
    markOwner(folder);
    renameSync(join(folder, READY), join(folder, "taken"));
  } catch {
    return false;
  }
  holdSpare(store, root);
  return true;
}

/** Removes the record of a spare that is held, and its worktree too unless a flow run has that. */
export async function dropSpare(store: Store, root: string): Promise<void> {
  try {
    if ((await store.db.prisma.workspace.count({ where: { root } })) === 0) await removeFolder(root);
    await removeFolder(recordFolder(store, root));
  } finally {
    held.delete(root);
  }
}

export async function removeSpares(store: Store, spares: Spare[], closing?: AbortSignal): Promise<void> {
  for (const spare of spares)
    if (!closing?.aborted && takeSpare(store, spare)) await dropSpare(store, spare.root);
}

/** Removes what a process left when it died while it held a spare. */
export async function removeAbandonedSpares(store: Store): Promise<void> {
  for (const { parentPath, name } of entriesOf(sparesIn(store))) {
    const folder = join(parentPath, name);
    const root = join(realpathSync(store.dataDir), "worktrees", name);
    if (held.has(root) || existsSync(join(folder, READY))) continue;
    const age = Date.now() - (statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    if (age > ABANDONED_MS || !isOtherProcess(Number(textOf(join(folder, OWNER)))))
      await dropSpare(store, root);
  }
}

function isOtherProcess(pid: number): boolean {
  try {
    return pid > 0 && pid !== process.pid && process.kill(pid, 0);
  } catch {
    return false;
  }
}
