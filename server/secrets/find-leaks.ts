import type { Store } from "../store/store.ts";
import type { Mask } from "../text/mask.ts";
import { checkCommit, runGit } from "../workspace/git/git.ts";
import { inProject } from "../workspace/workspace.ts";
import { type Added, addedText, logWithPatches } from "./added-text.ts";
import { lfsText } from "./lfs-text.ts";

/** The commits that lead to `commit` and to none of `published`. */
export type Unpublished = { gitDir: string; commit: string; published: string[] };

/**
 * Where these commits add a secret, or something that looks like a key: one line for each place, with no value in it.
 * A secret that a later commit removes is still in the history, so every commit counts.
 */
export function findLeaks(
  store: Store,
  mask: Mask,
  { gitDir, commit, published }: Unpublished,
  signal?: AbortSignal,
): Promise<string[]> {
  const range = [checkCommit(commit), "--ignore-missing", "--not", ...published.map(checkCommit), "--"];
  return runGit(
    { ...inProject(store, { gitDir }), signal },
    ["git", ...logWithPatches, ...range],
    async (log) => {
      const { findKeys } = await import("./find-keys.ts");
      const found = new Map<string, string>();
      for await (const added of addedText(log)) {
        const text = added.lines.join("\n");
        if (!text) continue;
        for (const { line, kind } of await findKeys(added.path ?? "message", text))
          found.set(placeOf(added, line), looksLikeKey(kind));
        for (const [index, line] of added.lines.entries())
          if (mask.text(line) !== line) found.set(placeOf(added, index), "a secret");
        const file = `${added.path} (Git LFS) in commit ${added.commit}`;
        for await (const block of lfsText(gitDir, added.lines)) {
          const [key] = block.includes("\0") ? [] : await findKeys(added.path ?? "message", block);
          if (key) found.set(file, looksLikeKey(key.kind));
          if (mask.text(block) !== block) found.set(file, "a secret");
          if (found.has(file)) break;
          signal?.throwIfAborted();
        }
      }
      return [...found].map(([place, what]) => mask.text(`${place}: ${what}`));
    },
  );
}

const looksLikeKey = (kind: string) => `something that looks like a key (${kind})`;

function placeOf({ commit, path, numbers }: Added, index: number): string {
  return `${path === null ? "The message or a file name" : `${path}:${numbers[index]}`} in commit ${commit}`;
}
