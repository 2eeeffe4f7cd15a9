import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { Refusal } from "../../errors.ts";
import { configHome, foldersAbove } from "../../processes/paths.ts";
import type { DataFolder } from "../../settings/settings.ts";
import { cacheByFiles } from "./file-stamps.ts";
import { gitScript } from "./git.ts";

export type Repository = {
  root: string;
  gitDir: string;
  /** The same as `gitDir`, unless the checkout is a linked worktree. */
  checkoutGitDir: string;
  objectFormat: string;
  /** Null before the first commit. */
  head: string | null;
  branch: string | null;
  /** The address of `origin`, or of the only remote. */
  origin: string | null;
};

const script = `
command -v git >/dev/null || git --version
root=$(git rev-parse --show-toplevel 2>&1) || case $root in
  *"not a git repository (or any"*) exit 0 ;;
  *) echo "$root" >&2; exit 1 ;;
esac
if [ "$root" != "$PWD" ] && git check-ignore --quiet "$PWD"; then exit 0; fi
set -- $(git remote)
[ $# -eq 1 ] || set -- origin
printf '%s\\0' "$root" "$(git rev-parse --path-format=absolute --git-common-dir --git-dir --show-object-format --quiet --verify HEAD)" \\
  "$(git branch --show-current)" "$(git remote get-url -- "$1")"`;

const repositories = cacheByFiles<Repository | null>(10 * 60_000);

/** The repository that a folder is part of. A folder that the repository around it ignores has none. */
export async function findRepository(store: DataFolder, path: string): Promise<Repository | null> {
  if (["HEAD", "objects", "refs"].every((name) => existsSync(join(path, name))))
    throw new Refusal("invalid", `${path} is a bare repository. Clone it, and make the clone the project.`);
  if (![path, ...foldersAbove([path])].some((folder) => existsSync(join(folder, ".git")))) return null;
  return repositories(
    path,
    () => readRepository(store, path),
    (found) => (found?.root === path ? filesOf(found) : undefined),
  );
}

/** The files that hold a checkout's config. */
export function configFiles({
  gitDir,
  checkoutGitDir,
}: Pick<Repository, "gitDir" | "checkoutGitDir">): string[] {
  return [
    ...[join(gitDir, "config"), join(checkoutGitDir, "config.worktree"), join(checkoutGitDir, "HEAD")],
    process.env.GIT_CONFIG_GLOBAL ?? join(homedir(), ".gitconfig"),
    join(configHome(), "git/config"),
  ];
}

function filesOf(repository: Repository): string[] {
  const { root, gitDir, checkoutGitDir, branch } = repository;
  const refs = [`refs/heads/${branch}`, "packed-refs", "reftable"].map((name) => join(gitDir, name));
  const link =
    checkoutGitDir === join(root, ".git") ? [] : [join(root, ".git"), join(checkoutGitDir, "reftable")];
  return [...configFiles(repository), join(gitDir, "commondir"), ...refs, ...link];
}

async function readRepository(store: DataFolder, path: string): Promise<Repository | null> {
  const [root, parsed = "", branch, origin] = (await gitScript({ store, cwd: path }, script)).split("\0");
  const [gitDir, checkoutGitDir = "", objectFormat = "", head] = parsed.split("\n");
  if (!root || !gitDir) return null;
  const withoutPassword = origin?.replace(/^(https?:\/\/)[^/]*@/, "$1") || null;
  return {
    root,
    gitDir,
    checkoutGitDir,
    objectFormat,
    head: head || null,
    branch: branch || null,
    origin: withoutPassword,
  };
}
