import { realpathSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Forge } from "../forges/find-forge.ts";
import type { Store } from "../store/store.ts";
import { git, gitScript } from "../workspace/git.ts";

export type Remote = {
  /** The commit that a branch is at on the forge. */
  tip(branch: string): Promise<string | null>;
  /** `replacing` is the one commit that may be overwritten; without it the push only adds commits. */
  push(commit: string, branch: string, replacing: string | null): Promise<void>;
};

const borrowObjects = `
git init --quiet --bare --template= --object-format=$2 .
printf '%s\\n' "$1/objects" > objects/info/alternates
[ ! -f "$1/shallow" ] || cp "$1/shallow" shallow`;

/**
 * Talks to the forge from an empty repository that borrows the project's objects and that no agent can see.
 * No config that an agent can write is read there, so no rewritten remote, proxy or helper gets the token.
 */
export async function withRemote<Result>(
  store: Store,
  { gitDir, base }: { gitDir: string; base: string },
  forge: Forge,
  work: (remote: Remote) => Promise<Result>,
): Promise<Result> {
  const cwd = await mkdtemp(join(realpathSync(store.dataDir), "private-push-"));
  const env = { HOME: cwd, GIT_DIR: cwd, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  const credentials = Buffer.from(`x-access-token:${forge.token}`).toString("base64");
  const config = {
    "http.extraHeader": `Authorization: Basic ${credentials}`,
    "http.followRedirects": "false",
  };
  const place = { store, cwd, env, config };
  try {
    await gitScript({ store, cwd, env }, borrowObjects, gitDir, base.length === 64 ? "sha256" : "sha1");
    return await work({
      async tip(branch) {
        const lines = (await git(place, "ls-remote", forge.pushUrl, `refs/heads/${branch}`)).split("\n");
        return (
          lines.map((line) => line.split("\t")).find(([, ref]) => ref === `refs/heads/${branch}`)?.[0] ?? null
        );
      },
      async push(commit, branch, replacing) {
        const lease = replacing ? [`--force-with-lease=refs/heads/${branch}:${replacing}`] : [];
        await git(
          place,
          "push",
          "--quiet",
          "--no-thin",
          ...lease,
          forge.pushUrl,
          `${commit}:refs/heads/${branch}`,
        );
      },
    });
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}
