import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { realPath } from "../../processes/paths.ts";
import type { Worktree } from "../workspace.ts";

/** Git LFS keeps its files outside git's objects. A step wrote these, so each must match the hash that names it. */
export async function copyLargeFiles({ root, gitDir }: Worktree): Promise<void> {
  const folder = join(root, ".git/lfs/objects");
  if (realPath(folder) !== folder) return;
  for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
    const { name, parentPath } = entry;
    const target = join(gitDir, "lfs/objects", name.slice(0, 2), name.slice(2, 4), name);
    if (!entry.isFile() || !/^[0-9a-f]{64}$/.test(name) || existsSync(target)) continue;
    mkdirSync(dirname(target), { recursive: true });
    const [draft, digest] = [`${target}.needs-you`, createHash("sha256")];
    try {
      const file = createReadStream(join(parentPath, name)).on("data", (chunk) => digest.update(chunk));
      await pipeline(file, createWriteStream(draft));
      if (digest.digest("hex") === name) renameSync(draft, target);
    } finally {
      rmSync(draft, { force: true });
    }
  }
}
