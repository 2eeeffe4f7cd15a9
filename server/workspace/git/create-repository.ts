import { mkdirSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { configHome, isWithin } from "../../processes/paths.ts";
import type { DataFolder } from "../../settings/settings.ts";
import { cacheByFiles } from "./file-stamps.ts";
import { configFiles, type Repository } from "./find-repository.ts";
import { git } from "./git.ts";
import type { Mirrored, ProjectRefs } from "./mirror.ts";
import { copyIfPresent, readIfPresent, writeInto } from "./small-files.ts";

export type Config = [key: string, value: string][];

/** These describe the project's own git folder, or start programs that would outlive a step. */
const notCopied =
  /^(core\.(bare|worktree|repositoryformatversion|fsmonitor|ignorestat|splitindex|hookspath|sharedrepository|logallrefupdates)$|extensions\.|include(if)?\.|maintenance\.|lfs\.storage$|submodule\..*\.(url|active)$)/;

/** The user's global config can hold credentials, so only what shapes files and commits is taken from it. */
const fromGlobal =
  /^(user\.(name|email)$|author\.|committer\.|filter\.|merge\.|pull\.|rebase\.|core\.(autocrlf|eol|hookspath|excludesfile|attributesfile)$)/;

/** Git's own entries in a git folder. Others belong to tools, such as the key of git-crypt. */
const gitsOwn =
  /^([A-Z_]+|config.*|description|index|sharedindex.*|packed-refs|shallow|branches|hooks|info|logs|objects|refs|reftable|modules|worktrees|lfs|annex|rr-cache|rebase-.*|sequencer|gc\..*|fsmonitor.*|.*\.lock)$/;

/** Writes an empty repository that borrows from the mirror. It needs no process, unlike `git init`. */
export function createGitDir(
  folder: string,
  { gitDir, mirror }: Mirrored,
  objectFormat: string,
  config: Config,
): void {
  const format: Config =
    objectFormat === "sha256"
      ? [
          ["core.repositoryformatversion", "1"],
          ["extensions.objectformat", "sha256"],
        ]
      : [["core.repositoryformatversion", "0"]];
  writeInto(folder, {
    HEAD: "ref: refs/heads/none\n",
    config: [...format, ...config].map(configText).join(""),
    "objects/info/alternates": `${join(mirror, "objects")}\n`,
  });
  mkdirSync(join(folder, "refs"), { recursive: true });
  copyIfPresent(join(gitDir, "shallow"), join(folder, "shallow"));
}

const configs = cacheByFiles<Config>(5000);

type Checkout = Pick<Repository, "root" | "gitDir" | "checkoutGitDir" | "objectFormat">;

type Wanted = Mirrored & { branch: string; head: string; refs: ProjectRefs };

/**
 * Makes a flow run's own git folder, with the project's refs, config, hooks and ignore rules. No step may have had
 * access to `folder` yet: this writes without the sandbox.
 */
export async function createRepository(store: DataFolder, folder: string, project: Checkout, wanted: Wanted) {
  const { branch, head, refs } = wanted;
  const all = await configs(
    project.root,
    () => readConfig(store, project),
    () => configFiles(project),
  );
  const setting = (name: string) => all.findLast(([key]) => key === name)?.[1];
  const pathIn = (name: string, fallback: string) =>
    resolve(project.root, setting(name)?.replace(/^~(?=\/)/, homedir()) ?? fallback);

  const hooksPath = setting("core.hookspath");
  const hooks = pathIn("core.hookspath", join(project.gitDir, "hooks"));
  const hooksAreFiles =
    hooksPath && !isAbsolute(hooksPath) && isWithin(hooks, project.root) && !isWithin(hooks, project.gitDir);
  const config = all.filter(([key]) => !notCopied.test(key));
  if (hooksAreFiles) config.push(["core.hookspath", hooksPath]);
  createGitDir(folder, wanted, project.objectFormat, config);
  if (!hooksAreFiles) copyIfPresent(hooks, join(folder, "hooks"));

  const rules = (name: string, global: string) =>
    `${readIfPresent(global)}\n${readIfPresent(join(project.gitDir, "info", name))}\n`;
  const others = [...refs].filter(([name]) => name !== `refs/heads/${branch}`);
  writeInto(folder, {
    HEAD: `ref: refs/heads/${branch}\n`,
    "packed-refs": packedRefs(refs, branch),
    ...Object.fromEntries(
      others.flatMap(([name, { symref }]) => (symref ? [[name, `ref: ${symref}\n`]] : [])),
    ),
    [`refs/heads/${branch}`]: `${head}\n`,
    "info/exclude": rules("exclude", pathIn("core.excludesfile", join(configHome(), "git/ignore"))),
    "info/attributes": readIfPresent(join(project.gitDir, "info/attributes")),
  });
  copyIfPresent(join(project.checkoutGitDir, "info/sparse-checkout"), join(folder, "info/sparse-checkout"));
  if (config.some(([key]) => /^filter\.(?!lfs\.)/.test(key))) {
    for (const name of readdirSync(project.gitDir).filter((each) => !gitsOwn.test(each)))
      copyIfPresent(join(project.gitDir, name), join(folder, name));
  }
  // Tools such as husky keep part of their hooks in files that are never committed.
  const listed =
    hooksAreFiles && hooks !== project.root
      ? await git(
          { store, cwd: project.root },
          "--literal-pathspecs",
          "ls-files",
          "--others",
          "-z",
          "--",
          hooksPath,
        )
      : "";
  return { hookFiles: listed.split("\0").filter(Boolean) };
}

/** The project's refs, except the flow run's own branch, as git's `packed-refs` file. */
export function packedRefs(refs: ProjectRefs, branch: string): string {
  const isLeftOut = (name: string, symref: string) => symref || name === `refs/heads/${branch}`;
  return [...refs]
    .map(([name, { commit, symref }]) => (isLeftOut(name, symref) ? "" : `${commit} ${name}\n`))
    .join("");
}

export async function readConfig(store: DataFolder, { root }: Pick<Checkout, "root">): Promise<Config> {
  const fields = (await git({ store, cwd: root }, "config", "--list", "--show-scope", "-z")).split("\0");
  const config: Config = [];
  for (let at = 0; at + 1 < fields.length; at += 2) {
    const [key, value] = configEntry(String(fields[at + 1]));
    const scope = fields[at];
    if (scope === "local" || scope === "worktree" || (scope !== "command" && fromGlobal.test(key)))
      config.push([key, value]);
  }
  return config;
}

/** One entry of `git config --list -z`. */
export function configEntry(listed: string): Config[number] {
  const [key = "", ...lines] = listed.split("\n");
  return [key, lines.length > 0 ? lines.join("\n") : "true"];
}

export function configText([key, value]: Config[number]): string {
  const quoted = (text: string) => `"${text.replaceAll(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  const [section, ...parts] = key.split(".");
  const name = parts.pop();
  return `[${section}${parts.length > 0 ? ` ${quoted(parts.join("."))}` : ""}]\n\t${name} = ${quoted(value)}\n`;
}
