import { constants, copyFileSync, mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Boundary } from "../../processes/boundary.ts";
import { placeIn } from "../../processes/kept-home.ts";
import { entriesOf, foldersAbove, isWithin } from "../../processes/paths.ts";
import type { ProgramAgent } from "../list-agents.ts";
import { holdsTokens, lendSignIn } from "./sign-in-copy.ts";

/** Downloads, which an agent can fetch again. */
const caches = [".cache", ".npm", "Library/Caches"];

export const folderName = (agent: string) => encodeURIComponent(agent).replaceAll(".", "%2E");

/** The home folder in which an agent that is not built in signs in and keeps its settings. No step can write to it. */
export function signInHome(dataDir: string, agent: string): string {
  return join(dataDir, "agents", "homes", folderName(agent.toLowerCase()));
}

/** Without a sandbox an agent uses the user's home, and config.yaml may name another one. */
export function hasOwnHome(
  { kind, known, env }: ProgramAgent,
  { sandbox }: Pick<Boundary, "sandbox">,
): boolean {
  return kind !== "demo" && !known && !env.HOME && sandbox !== "off";
}

/**
 * Opens one flow run's copy of a sign-in home, which also keeps its sessions. Only refreshed tokens are copied back.
 * An adviser may run while the step's agent waits, so it gets a copy that is dropped.
 */
export function openOwnHome(original: string, root: string, adviser: boolean) {
  mkdirSync(root, { recursive: true, mode: 0o700 });
  const place = adviser ? mkdtempSync(join(root, "adviser-")) : root;
  const [home, stamp] = [join(place, "home"), join(place, "copied")];
  mkdirSync(home, { recursive: true });
  const copiedAt = statSync(stamp, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  writeFileSync(stamp, "");

  const lent = new Map<string, () => void>();
  for (const name of filesIn(original)) {
    const file = join(original, name);
    if (holdsTokens(file)) {
      const copy = clearPlace(home, name);
      lent.set(copy, lendSignIn(file, copy));
    } else if (statSync(file).ctimeMs >= copiedAt) {
      copyFileSync(file, clearPlace(home, name), constants.COPYFILE_FICLONE);
    }
  }
  // Naming the folders of a lent file keeps the agent from swapping one for a link.
  const pinned = foldersAbove([...lent.keys()]).filter((folder) => isWithin(folder, home));
  return {
    access: { keptHome: home, write: [home, ...pinned] } satisfies Partial<Boundary>,
    release() {
      for (const takeBack of lent.values()) takeBack();
      if (adviser) rmSync(place, { recursive: true, force: true });
    },
  };
}

function clearPlace(home: string, name: string): string {
  const path = placeIn(home, name);
  rmSync(path, { force: true, recursive: true });
  return path;
}

/** The files in every sign-in home that may hold a key. */
export function signInFiles(dataDir: string): string[] {
  const homes = signInHome(dataDir, "");
  return entriesOf(homes)
    .flatMap(({ name }) => filesIn(join(homes, name), 4).map((file) => join(homes, name, file)))
    .filter(
      (file) =>
        /(\.(jsonc?|toml|ya?ml|env)|token|credentials)$/.test(file) && !file.includes("/node_modules/"),
    );
}

function filesIn(home: string, depth = Number.POSITIVE_INFINITY, folder = ""): string[] {
  return entriesOf(join(home, folder)).flatMap((entry) => {
    const name = join(folder, entry.name);
    if (entry.isDirectory())
      return depth === 1 || caches.includes(name) ? [] : filesIn(home, depth - 1, name);
    return entry.isFile() ? name : [];
  });
}
