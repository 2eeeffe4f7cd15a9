import { mkdirSync, mkdtempSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import type { HomeFile } from "./boundary.ts";
import { isWithin } from "./paths.ts";
import { markName } from "./process-tree.ts";

/** Holds this server's scratch folders. The watchdog removes it when the server ends, however it ends. */
export const scratchRoot = join(realpathSync(tmpdir()), `needs-you-${markName.slice(-12)}`);

/** One sandbox's own folders, which are removed when its process ends. */
export type Scratch = { root: string; home: string; tmp: string; sockets: string };

export function makeScratch(): Scratch {
  mkdirSync(scratchRoot, { recursive: true, mode: 0o700 });
  const root = mkdtempSync(`${scratchRoot}/`);
  const folders = { home: join(root, "home"), tmp: join(root, "tmp"), sockets: join(root, "net") };
  for (const folder of Object.values(folders)) mkdirSync(folder);
  return { root, ...folders };
}

const spent: string[] = [];

/** One `rm` for all that end within a moment costs the server far less than removing each file itself. */
export function removeScratch({ root }: Scratch): void {
  if (spent.push(root) > 1) return;
  setTimeout(() => execa("rm", ["-rf", ...spent.splice(0)], { reject: false }), 500).unref();
}

/** `taken` are the places in the home at which something else will be mounted. */
export function fillHome({ home }: Scratch, files: Record<string, HomeFile>, taken: string[]): void {
  for (const [name, file] of Object.entries(files)) {
    if (taken.some((place) => isWithin(place, name) || isWithin(name, place))) continue;
    const path = join(home, name);
    mkdirSync(dirname(path), { recursive: true });
    if ("text" in file) writeFileSync(path, file.text, { mode: 0o600 });
    else symlinkSync(file.linkTo, path);
  }
}
