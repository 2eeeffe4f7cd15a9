import { existsSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { Refusal } from "../../errors.ts";
import { type Boundary, boundaryOf } from "../../processes/boundary.ts";
import { foldersAbove } from "../../processes/paths.ts";
import { describeExit, startProcess } from "../../processes/start-process.ts";
import type { DataFolder } from "../../settings/settings.ts";

export type GitPlace = {
  store: DataFolder;
  cwd: string;
  /**
   * Required wherever a step can write the files or the git config, because git runs the programs that those name.
   * Without it, git runs with the server's own rights.
   */
  sandbox?: Partial<Boundary>;
  env?: Record<string, string>;
  config?: Record<string, string>;
  input?: string | Buffer | AsyncIterable<Buffer>;
  signal?: AbortSignal;
};

const TIME_LIMIT_MINUTES = 10;

const quietConfig = {
  "core.hooksPath": "/dev/null",
  "core.fsmonitor": "false",
  "core.quotePath": "false",
  "core.safecrlf": "false",
  "core.useReplaceRefs": "false",
  "core.splitIndex": "false",
  "commit.gpgSign": "false",
  "gc.auto": "0",
  "maintenance.auto": "false",
  "submodule.recurse": "false",
  "safe.bareRepository": "all",
};

export function git(place: GitPlace, ...args: string[]): Promise<string> {
  return runGit(place, ["git", ...args], trimmed);
}

/** Several git commands for the price of one start. Values go in as `$1`, `$2`, … */
export function gitScript(place: GitPlace, script: string, ...args: string[]): Promise<string> {
  return runGit(place, ["sh", "-ec", script, "git", ...args], trimmed);
}

export async function runGit<Output>(
  place: GitPlace,
  command: string[],
  read: (stdout: Readable) => Promise<Output>,
): Promise<Output> {
  const { cwd, signal, input = "" } = place;
  const limit = AbortSignal.timeout(TIME_LIMIT_MINUTES * 60_000);
  const started = await start(place, command, AbortSignal.any(signal ? [signal, limit] : [limit]));
  Readable.from(input)
    .on("error", () => started.stdin.end())
    .pipe(started.stdin.on("error", () => {}));
  const reading = read(started.stdout);
  // A reader that has failed must not leave git waiting to write.
  reading.catch(() => started.stdout.destroy());
  const [errors, exit] = await Promise.all([text(started.stderr), started.exited]);
  signal?.throwIfAborted();
  if (limit.aborted)
    throw new Refusal("unavailable", `git did not finish in ${TIME_LIMIT_MINUTES} minutes, in ${cwd}.`);
  if (exit.code === 0) return reading;
  if (!errors.trim()) await reading;
  throw new Refusal("conflict", `git failed in ${cwd}: ${errors.trim().slice(-2000) || describeExit(exit)}`);
}

function start({ store, cwd, sandbox, config, ...place }: GitPlace, command: string[], signal: AbortSignal) {
  const env = {
    LC_ALL: "C",
    GIT_TERMINAL_PROMPT: "0",
    ...configVariables({ ...quietConfig, ...config }),
    ...place.env,
  };
  if (!sandbox) checkNotRedirected(cwd, place.env?.GIT_DIR);
  // On a machine with no sandbox, no agent has run either.
  const boundary = boundaryOf(
    store,
    sandbox ? { ...sandbox, sandbox: "optional", gitOnly: true } : { sandbox: "off" },
  );
  return startProcess(boundary, { command, cwd, env, sockets: true, tidy: !sandbox, signal });
}

/**
 * A step in the project's own folder can create `.git/commondir`, which makes git read its config from elsewhere.
 * The sandbox removes it only when the step ends.
 */
function checkNotRedirected(cwd: string, gitDir: string | undefined): void {
  const gitDirs = gitDir ? [gitDir] : [cwd, ...foldersAbove([cwd])].map((folder) => join(folder, ".git"));
  const file = gitDirs.map((folder) => join(folder, "commondir")).find(existsSync);
  if (file)
    throw new Refusal("conflict", `${file} points git to another folder's config. Delete it, and retry.`);
}

/** Commit ids come in through the API, and must never be read as an option or a revision range. */
export function checkCommit(commit: string): string {
  if (/^([0-9a-f]{40}|[0-9a-f]{64})$/.test(commit)) return commit;
  throw new Refusal("invalid", `"${commit.slice(0, 80)}" is not the full id of a commit.`);
}

export function objectFormatOf(commit: string): string {
  return commit.length === 64 ? "sha256" : "sha1";
}

export async function isAncestor(place: GitPlace, older: string, newer: string): Promise<boolean> {
  return older === newer || !(await git(place, "rev-list", "--max-count=1", older, `^${newer}`));
}

async function trimmed(stdout: Readable): Promise<string> {
  return (await text(stdout)).replace(/\n$/, "");
}

/** Adds to any that the user has set. Unlike `-c`, variables do not show in the list of processes. */
export function configVariables(config: Record<string, string>): Record<string, string> {
  let count = Number(process.env.GIT_CONFIG_COUNT) || 0;
  const variables: Record<string, string> = {};
  for (const [key, value] of Object.entries(config)) {
    variables[`GIT_CONFIG_KEY_${count}`] = key;
    variables[`GIT_CONFIG_VALUE_${count++}`] = value;
  }
  return { ...variables, GIT_CONFIG_COUNT: String(count) };
}
