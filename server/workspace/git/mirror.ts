import { hash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, realpathSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Refusal } from "../../errors.ts";
import type { DataFolder } from "../../settings/settings.ts";
import { inSharedTurn } from "../in-turn.ts";
import { inProject } from "../workspace.ts";
import { stampOfAll } from "./file-stamps.ts";
import { git } from "./git.ts";
import { linkObjects, withAlternates } from "./link-objects.ts";

/**
 * A mirror holds hard links to a project's objects. Flow runs borrow from it and not from the project, so that no
 * `git gc` there takes away what they need.
 */
export type Mirrored = { gitDir: string; mirror: string };

/** A project's branches, tags and remote branches, by their full names. The mirror has all their objects. */
export type ProjectRefs = Map<string, { commit: string; upstream: string; symref: string }>;

type Known = { stamp?: string; refs: ProjectRefs; linked: Map<string, string | undefined> };

const known = new Map<string, Known>();

export function mirrorOf(dataDir: string, gitDir: string): string {
  const name = `${basename(dirname(gitDir))}-${hash("sha256", gitDir).slice(0, 8)}`;
  return join(realpathSync(dataDir), "repositories", name);
}

/** Brings the mirror up to date. While no ref has changed, that starts no process, unless it is forced. */
export function syncMirror(
  store: DataFolder,
  project: Mirrored,
  { force = false } = {},
): Promise<ProjectRefs> {
  const { gitDir, mirror } = project;
  return inSharedTurn(mirror, `force ${force}`, async () => {
    if (!existsSync(join(gitDir, "objects")))
      throw new Refusal(
        "not_found",
        `The project's repository is missing from ${gitDir}. Put it back, and retry.`,
      );
    if (!existsSync(mirror)) {
      known.delete(mirror);
      mkdirSync(join(mirror, "objects"), { recursive: true });
      // Git LFS looks for files beside each object folder that a repository borrows from.
      symlinkSync(join(gitDir, "lfs"), join(mirror, "lfs"));
    }
    const last = known.get(mirror);
    // Git writes a ref by renaming a file, which changes the time of its folder.
    const stamp = stampOfAll([
      ...foldersIn(join(gitDir, "refs")),
      join(gitDir, "packed-refs"),
      join(gitDir, "reftable"),
    ]);
    const unchanged = last && stamp && last.stamp === stamp;
    if (unchanged && !force) return last.refs;

    const refs = unchanged ? last.refs : await readRefs(store, project);
    const linked = new Map(last?.linked);
    for (const objects of withAlternates(join(gitDir, "objects"))) {
      await linkObjects(objects, join(mirror, "objects"), (folder) => {
        const now = stampOfAll([folder]);
        linked.set(folder, now);
        return now !== undefined && last?.linked.get(folder) === now;
      });
    }
    known.set(mirror, { stamp, refs, linked });
    return refs;
  });
}

/** For work that can go on while the project's repository is out of reach. */
export function refsOrLastKnown(store: DataFolder, project: Mirrored): Promise<ProjectRefs | undefined> {
  return syncMirror(store, project).catch(() => known.get(project.mirror)?.refs);
}

async function readRefs(store: DataFolder, project: Mirrored): Promise<ProjectRefs> {
  const format = "--format=%(refname) %(objectname) %(upstream) %(symref)";
  const lines = await git(
    inProject(store, project),
    "for-each-ref",
    format,
    "refs/heads",
    "refs/tags",
    "refs/remotes",
  );
  const refs: ProjectRefs = new Map();
  for (const line of lines.split("\n")) {
    const [name, commit = "", upstream = "", symref = ""] = line.split(" ");
    if (name) refs.set(name, { commit, upstream, symref });
  }
  return refs;
}

function foldersIn(folder: string): string[] {
  try {
    const inside = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
    return [folder, ...inside.flatMap(({ name }) => foldersIn(join(folder, name)))];
  } catch {
    // Git removes a folder together with its last ref.
    return [folder];
  }
}
