import { existsSync, lstatSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { Refusal } from "../../errors.ts";
import { entriesOf, isWithin, realPath, textOf } from "../../processes/paths.ts";
import type { DataFolder } from "../../settings/settings.ts";
import { openedMark } from "../step-files.ts";
import type { GitWorkspace } from "../workspace.ts";
import { type Config, configEntry, configText, readConfig } from "./create-repository.ts";
import { git } from "./git.ts";

/** These name no program, file or address. */
const harmless =
  /^(core\.(repositoryformatversion|filemode|ignorecase|symlinks|precomposeunicode|autocrlf|eol|logallrefupdates|sparsecheckout(cone)?)|extensions\.(objectformat|refstorage)|user\.(name|email)|branch\..+\.merge|remote\..+\.fetch)$/;

/** Hooks are files that an agent can write, and a file monitor runs at each `git status`. */
const noHooks: Config = [
  ["core.hookspath", "/dev/null"],
  ["core.fsmonitor", "false"],
];

/**
 * Makes a worktree safe for a person's own git, which an editor or a shell's prompt runs unasked. Each repository
 * in it keeps only harmless settings and the project's own. Returns the names of those that were removed.
 */
export async function disarmGit(
  store: DataFolder,
  workspace: GitWorkspace,
  projectPath: string,
): Promise<string[]> {
  const { root } = workspace;
  const top = join(root, ".git");
  if (!lstatSync(top).isDirectory()) throw unsafe(top);
  // From now on, steps cannot change the settings.
  writeFileSync(openedMark(workspace), "");
  // The sandbox hides this file, and git skips an include that is missing. So hooks still run for steps.
  const outside = join(store.dataDir, "outside-sandbox.gitconfig");
  writeFileSync(outside, noHooks.map(configText).join(""));
  const last: Config = process.platform === "linux" ? [["include.path", outside]] : noHooks;
  const trusted = new Set([...(await readConfig(store, { root: projectPath })), ...last].map(configText));

  const removed: string[] = [];
  for (const folder of new Set([...gitFoldersIn(root)].flatMap(withSubmodules))) {
    const file = join(folder, "config");
    const isKept = ([key, value]: Config[number]) =>
      key === "core.worktree"
        ? folder !== top && isWithin(realPath(resolve(folder, value)) ?? "/", realPath(root) ?? root)
        : !/^include|^extensions\.worktreeconfig/.test(key) &&
          (harmless.test(key) || trusted.has(configText([key, value])));
    const all = (await settingsIn(store, file)).filter(
      (each) => !last.some((own) => String(own) === String(each)),
    );
    const kept = all.filter(isKept);
    removed.push(
      ...all.filter((each) => !kept.includes(each) && each[0] !== "core.bare").map(([key]) => key),
    );
    for (const name of ["config", "config.worktree", "commondir", "remotes", "branches", "worktrees"])
      rmSync(join(folder, name), { recursive: true, force: true });
    writeFileSync(file, [...kept, ...last].map(configText).join(""), { flag: "wx" });
  }
  // It would lead git to other settings, and only a file that exists can be kept from steps. This one leads here.
  writeFileSync(join(top, "commondir"), ".\n", { flag: "wx" });
  return [...new Set(removed)];

  function unsafe(path: string): Refusal {
    const name = relative(root, path);
    return new Refusal(
      "conflict",
      `${name} in ${root} leads to git settings that cannot be checked. Remove it, or ask the agent to.`,
    );
  }

  function* gitFoldersIn(folder: string): Generator<string> {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (entry.name.toLowerCase() !== ".git") {
        if (entry.isDirectory()) yield* gitFoldersIn(path);
        continue;
      }
      const named = entry.isFile() && /^gitdir: (.*?)[\r\n]*$/s.exec(textOf(path))?.[1];
      // Joined as text, since `..` after a link does not undo it.
      const target = realPath(named ? (named.startsWith("/") ? named : `${dirname(path)}/${named}`) : path);
      if (!target || !lstatSync(target).isDirectory()) continue;
      if (!isWithin(target, realPath(root) ?? root) || !existsSync(join(target, "HEAD"))) {
        if (readdirSync(target).length > 0) throw unsafe(path);
      } else yield path === top ? top : target;
    }
  }
}

/** A submodule that is not checked out keeps its git folder, for the next `git submodule update`. */
function withSubmodules(folder: string): string[] {
  const search = (path: string): string[] => {
    if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(path);
    if (existsSync(join(path, "HEAD"))) return withSubmodules(path);
    return entriesOf(path).flatMap((entry) => (entry.isFile() ? [] : search(join(path, entry.name))));
  };
  return [folder, ...search(join(folder, "modules"))];
}

/** Reading one file by its name follows no include, and runs nothing. */
async function settingsIn(store: DataFolder, file: string): Promise<Config> {
  if (!lstatSync(file, { throwIfNoEntry: false })?.isFile()) return [];
  const listed = await git({ store, cwd: "/" }, "config", "--file", file, "--no-includes", "--list", "-z");
  return listed.split("\0").filter(Boolean).map(configEntry);
}
