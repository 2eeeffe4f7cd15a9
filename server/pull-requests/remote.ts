import { realpathSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, Refusal, RetryLater } from "../errors.ts";
import type { Connection } from "../forges/connect.ts";
import type { Store } from "../store/store.ts";
import { gitScript } from "../workspace/git/git.ts";
import type { Worktree } from "../workspace/workspace.ts";

/** A workspace, and the commit that holds its saved work. */
export type SavedWorktree = Worktree & { commit: string };

export type Remote = {
  lfsUrl: string;
  /** Runs a script with the work's objects, the remote `forge`, and the branches that were fetched from it. */
  run(script: string, ...args: string[]): Promise<string>;
  /** The commit that a branch is at on the forge. */
  tip(branch: string): Promise<string | null>;
  /** As `tip`, and fetches the branch's history. */
  fetch(branch: string): Promise<string | null>;
  contains(commit: string, ancestor: string): Promise<boolean>;
  /** Fails unless the branch is still at `tip`. */
  push(commit: string, branch: string, tip: string | null): Promise<void>;
};

// It is a partial clone of the forge, so git fetches only the files that it needs and the project's clone lacks.
const create = `
git init --quiet --bare --template= --object-format=$2 .
printf '%s\\n' "$1/objects" > objects/info/alternates
[ ! -f "$1/shallow" ] || cp "$1/shallow" shallow
[ ! -d "$1/lfs/objects" ] || { mkdir lfs; ln -s "$1/lfs/objects" lfs/objects; }
git remote add forge "$3"
git config remote.forge.promisor true
git config remote.forge.partialCloneFilter blob:none`;

/**
 * Talks to the forge from an empty repository that borrows the project's objects and that no agent can see.
 * No config that an agent can write is read there, so no rewritten remote, proxy or helper gets the token.
 */
export async function withRemote<Result>(
  store: Store,
  { gitDir, base }: SavedWorktree,
  { forge, kind, gitUrl }: Connection,
  signal: AbortSignal,
  use: (remote: Remote) => Promise<Result>,
): Promise<Result> {
  const cwd = await mkdtemp(join(realpathSync(store.dataDir), "private-push-"));
  const env = { HOME: cwd, GIT_DIR: cwd, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  const credentials = Buffer.from(`x-access-token:${forge.token}`).toString("base64");
  const lfsUrl = `${gitUrl}/info/lfs`;
  const config = {
    // Only for this address, since Git LFS may be sent to a storage service.
    [`http.${gitUrl}.extraHeader`]: `Authorization: Basic ${credentials}`,
    "http.followRedirects": "false",
    "lfs.url": lfsUrl,
    "lfs.locksVerify": "false",
    "maintenance.auto": "false",
  };

  async function run(script: string, ...args: string[]): Promise<string> {
    try {
      return await gitScript({ store, cwd, env, config, signal }, script, ...args);
    } catch (error) {
      signal.throwIfAborted();
      const said = messageOf(error).replace(` in ${cwd}`, "");
      if (/returned error: 429|HTTP 429/.test(said))
        throw new RetryLater(`${forge.host} has limited the rate of requests.`, null);
      const advice = /could not read Username|returned error: 40[13]/.test(said)
        ? `${forge.host} refused the token. Check that it may push to ${forge.repository}.`
        : kind.explainPush?.(said);
      throw new Refusal("conflict", advice ?? said);
    }
  }
  async function tip(branch: string) {
    const ref = `refs/heads/${branch}`;
    const lines = (await run('git ls-remote forge "$1"', ref)).split("\n");
    return lines.map((line) => line.split("\t")).find(([, name]) => name === ref)?.[0] ?? null;
  }
  const fetchBranch = 'git fetch --quiet --no-tags forge "+refs/heads/$1:$2"; git rev-parse "$2"';
  try {
    await run(create, gitDir, base.length === 64 ? "sha256" : "sha1", gitUrl);
    return await use({
      lfsUrl,
      run,
      tip,
      fetch: async (branch) =>
        (await tip(branch)) && run(fetchBranch, branch, `refs/remotes/forge/${branch}`),
      contains: async (commit, ancestor) =>
        (await run("git rev-list --max-count=1 $1 --not $2", ancestor, commit)) === "",
      async push(commit, branch, tip) {
        const script = 'git push --quiet --no-thin "--force-with-lease=$2:$3" forge "$1:$2"';
        await run(script, commit, `refs/heads/${branch}`, tip ?? "");
      },
    });
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}
