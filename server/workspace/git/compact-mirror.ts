import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { DataFolder } from "../../settings/settings.ts";
import { inTurn } from "../in-turn.ts";
import { git } from "./git.ts";
import { namesIn, withAlternates } from "./link-objects.ts";
import { type Mirrored, syncMirror } from "./mirror.ts";

/** Names the pack of the objects that the project has dropped. */
const KEPT = "kept";

/** After a `git gc` in the project, the mirror alone holds the old packs. This keeps only what the new ones lack. */
export async function compactMirror(store: DataFolder, project: Mirrored): Promise<void> {
  const { gitDir, mirror } = project;
  if (!existsSync(mirror) || !existsSync(gitDir)) return;
  await syncMirror(store, project, { force: true });
  await inTurn(mirror, async () => {
    const folder = join(mirror, "objects/pack");
    const isCurrent = (name: string) =>
      withAlternates(join(gitDir, "objects"))
        .values()
        .some((objects) => existsSync(join(objects, "pack", name)));
    const files = await namesIn(folder);
    const { current = [], old = [] } = Object.groupBy(
      files.filter((name) => name.endsWith(".pack")),
      (name) => (isCurrent(name) ? "current" : "old"),
    );
    const place = {
      store,
      cwd: gitDir,
      env: { GIT_DIR: gitDir, GIT_OBJECT_DIRECTORY: join(mirror, "objects") },
    };
    if (old.some((name) => !name.startsWith(KEPT))) {
      const input = [...old, ...current.map((name) => `^${name}`)].join("\n");
      const ids = await git(
        { ...place, input },
        "pack-objects",
        "--quiet",
        "--stdin-packs",
        join(folder, KEPT),
      );
      const kept = ids.split("\n").map((id) => `${KEPT}-${id}.`);
      if (files.some((name) => name.endsWith(".promisor")))
        for (const name of kept) writeFileSync(join(folder, `${name}promisor`), "");
      for (const name of old.map((each) => each.replace(/pack$/, "")).filter((each) => !kept.includes(each)))
        for (const ending of ["idx", "pack", "rev", "promisor"])
          rmSync(join(folder, name + ending), { force: true });
    }
    await git(place, "prune-packed", "--quiet");
  });
}
