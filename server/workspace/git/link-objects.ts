import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { copyFile, link, mkdir, readdir, rename, rm } from "node:fs/promises";
import { join, resolve } from "node:path";

const objectFile = /^[0-9a-f]{38,}$|^\w+-[0-9a-f]+\.(pack|promisor|idx)$/;

/**
 * Hard-links the objects of one folder into another. Git never changes these files, so a hard link costs no disk
 * and outlasts the original. Across file systems they are copied.
 */
export async function linkObjects(
  from: string,
  to: string,
  skip = (_folder: string) => false,
): Promise<void> {
  const loose = (await namesIn(from)).filter((name) => /^[0-9a-f]{2}$/.test(name));
  // A `git gc` that runs meanwhile writes its pack before it removes what the pack replaces.
  for (const folder of [...loose, "pack"]) {
    if (skip(join(from, folder))) continue;
    while (!(await linkFolder(join(from, folder), join(to, folder))));
  }
}

/** Returns false if a file went away before it was linked. */
async function linkFolder(from: string, to: string): Promise<boolean> {
  const present = new Set(await namesIn(to));
  const wanted = (await namesIn(from)).filter((name) => objectFile.test(name) && !present.has(name));
  if (wanted.length > 0) await mkdir(to, { recursive: true });
  // Git starts to use a pack when it sees the index.
  const { indexes = [], others = [] } = Object.groupBy(wanted, (name) =>
    name.endsWith(".idx") ? "indexes" : "others",
  );
  const linkAll = (names: string[]) =>
    Promise.all(names.map((name) => linkFile(join(from, name), join(to, name))));
  return [...(await linkAll(others)), ...(await linkAll(indexes))].every(Boolean);
}

async function linkFile(from: string, to: string): Promise<boolean> {
  if (
    await link(from, to).then(
      () => true,
      () => existsSync(to),
    )
  )
    return true;
  const draft = `${to}.${randomUUID()}`;
  try {
    await copyFile(from, draft);
    await rename(draft, to);
    return true;
  } catch (error) {
    await rm(draft, { force: true });
    if (existsSync(from) || (await namesIn(join(from, ".."))).some((name) => from.endsWith(name)))
      throw error;
    return false;
  }
}

/** An object folder, and those that it borrows from. */
export function withAlternates(folder: string, found = new Set<string>()): Set<string> {
  if (found.has(folder)) return found;
  found.add(folder);
  const file = join(folder, "info/alternates");
  for (const line of existsSync(file) ? readFileSync(file, "utf8").split("\n") : [])
    if (line && !line.startsWith("#")) withAlternates(resolve(folder, line), found);
  return found;
}

export function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch((error) => (error.code === "ENOENT" ? [] : Promise.reject(error)));
}
