import { join } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { Refusal } from "../errors.ts";
import { boundaryOf } from "../processes/boundary.ts";
import { isServerFile } from "../processes/file-rules.ts";
import { entriesOf } from "../processes/paths.ts";
import { describeExit, startProcess } from "../processes/start-process.ts";
import type { Store } from "../store/store.ts";

export type GitPlace = {
  store: Store;
  cwd: string;
  env?: Record<string, string>;
  config?: Record<string, string>;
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
  "submodule.recurse": "false",
  "advice.addEmbeddedRepo": "false",
  "safe.bareRepository": "all",
};

export function git(place: GitPlace, ...args: string[]): Promise<string> {
  return runGit(place, ["git", ...args], trimmed);
}

/** Several git commands for the price of one sandbox. Values go in as `$1`, `$2`, … */
export function gitScript(place: GitPlace, script: string, ...args: string[]): Promise<string> {
  return runGit(place, ["sh", "-ec", script, "git", ...args], trimmed);
}

/**
 * Agents can write a repository's config and attributes, and git runs the programs that those name.
 * So the server's own git runs in the sandbox too, with no more rights than whoever planted them.
 */
export async function runGit<Output>(
  { store, cwd, env, config, signal }: GitPlace,
  command: string[],
  read: (stdout: Readable) => Promise<Output>,
): Promise<Output> {
  const limit = AbortSignal.timeout(TIME_LIMIT_MINUTES * 60_000);
  const folders = entriesOf(store.dataDir).filter(
    (entry) => entry.isDirectory() && !isServerFile(entry.name),
  );
  const write = ["/", ...folders.map(({ name }) => join(store.dataDir, name))];
  // On a machine with no sandbox, no agent has run either.
  const boundary = boundaryOf(store, { sandbox: "optional", trusted: true, write });
  const started = await startProcess(boundary, {
    command,
    cwd,
    env: { LC_ALL: "C", GIT_TERMINAL_PROMPT: "0", ...configVariables({ ...quietConfig, ...config }), ...env },
    sockets: true,
    signal: AbortSignal.any(signal ? [signal, limit] : [limit]),
  });
  started.stdin.end();
  const [output, errors, exit] = await Promise.all([
    read(started.stdout),
    text(started.stderr),
    started.exited,
  ]);
  signal?.throwIfAborted();
  if (limit.aborted)
    throw new Refusal("unavailable", `git did not finish in ${TIME_LIMIT_MINUTES} minutes, in ${cwd}.`);
  if (exit.code === 0) return output;
  throw new Refusal("conflict", `git failed in ${cwd}: ${errors.trim().slice(-2000) || describeExit(exit)}`);
}

/** Commit ids come in through the API, and must never be read as an option or a revision range. */
export function checkCommit(commit: string): string {
  if (/^([0-9a-f]{40}|[0-9a-f]{64})$/.test(commit)) return commit;
  throw new Refusal("invalid", `"${commit.slice(0, 80)}" is not the full id of a commit.`);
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
