import { accessSync, constants, lstatSync, readdirSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { shorten } from "../../text/shorten.ts";
import { type GitPlace, runGit } from "./git.ts";

/** A path's bytes, one to a character, since a file's name need not be UTF-8. */
export type RawPath = string;

type Change = { path: RawPath; staged: string; unstaged: string; submodule: string; indexEntry: string };

export type Status = {
  head: string | null;
  branch: string | null;
  changes: Change[];
  unmerged: RawPath[];
  /** A name that ends in a slash is a repository. */
  untracked: RawPath[];
  /** A name that ends in a slash is a folder that is ignored as a whole. */
  ignored: RawPath[];
};

export const statusCommand = [
  ...["git", "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"],
  ...["--untracked-files=all", "--ignored=matching", "--ignore-submodules=none"],
];

/** Installed packages and caches, which tools make again. */
export const disposable =
  /^(.*?\/)??(node_modules|\.?venv|__pycache__|\.(\w+_)?cache|\.tox|\.gradle|\.turbo|\.pnpm-store)\//;

/** `command` must print what `statusCommand` does. */
export async function readStatus(place: GitPlace, command: string[]): Promise<Status> {
  const status: Status = { head: null, branch: null, changes: [], unmerged: [], untracked: [], ignored: [] };
  for (const line of (await runGit(place, command, buffer)).toString("latin1").split("\0")) {
    const fields = line.split(" ");
    const from = (index: number) => fields.slice(index).join(" ");
    const [type, name = "", submodule = ""] = fields;
    if (type === "?") status.untracked.push(from(1));
    else if (type === "!") status.ignored.push(from(1));
    else if (type === "u") status.unmerged.push(from(10));
    else if (type === "1") {
      const indexEntry = `${fields[4]} ${fields[7]}`;
      status.changes.push({
        path: from(8),
        staged: name.charAt(0),
        unstaged: name.charAt(1),
        submodule,
        indexEntry,
      });
    } else if (name === "branch.oid" && from(2) !== "(initial)") status.head = from(2);
    else if (name === "branch.head" && from(2) !== "(detached)") status.branch = readable(from(2));
  }
  return status;
}

export function readable(path: RawPath): string {
  return Buffer.from(path, "latin1").toString();
}

export function fileAt(root: string, path: RawPath): Buffer {
  return Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, "latin1")]);
}

/** The files among these paths, and then those in the folders, the least deep first. Not installed packages or caches. */
export function* filesAmong(root: string, paths: RawPath[]): Generator<RawPath> {
  const queue = [...paths];
  for (const path of queue) {
    if (disposable.test(path) || path.endsWith("/.git/")) continue;
    if (!path.endsWith("/")) yield path;
    else
      for (const entry of readdirSync(fileAt(root, path), { encoding: "latin1", withFileTypes: true })) {
        if (entry.isDirectory()) queue.push(`${path}${entry.name}/`);
        else if (entry.isFile() || entry.isSymbolicLink()) queue.push(path + entry.name);
      }
  }
}

/** For a git command's `-z` input. */
export function pathList(paths: RawPath[]): Buffer {
  return Buffer.from(paths.map((path) => `${path}\0`).join(""), "latin1");
}

/** For a message. */
export function named(paths: RawPath[]): string {
  return shorten(paths.map(readable).join(", "), 300);
}

export function statOf(root: string, path: RawPath) {
  try {
    return lstatSync(fileAt(root, path));
  } catch {
    return undefined;
  }
}

/** Whether git can read it, if it is there. The owner's rights count for root too, which the sandbox holds to them. */
export function canRead(root: string, path: RawPath): boolean {
  const stat = statOf(root, path);
  if (!stat || stat.isSymbolicLink()) return true;
  const rights = constants.R_OK | (stat.isDirectory() ? constants.X_OK : 0);
  try {
    accessSync(fileAt(root, path), rights);
    return ((stat.mode >> 6) & rights) === rights;
  } catch {
    return false;
  }
}

/** Changes whenever the file does. */
export function stampOf(root: string, path: RawPath): string {
  const stat = statOf(root, path);
  return stat ? `${stat.ino} ${stat.size} ${stat.ctimeMs}` : "none";
}
