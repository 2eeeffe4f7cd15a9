import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { signInFiles } from "../agents/access/own-home.ts";
import { knownAgents } from "../agents/known/known-agents.ts";
import { packageSettings } from "../processes/tool-settings.ts";
import { credentialsIn } from "../settings/credentials.ts";
import type { Settings } from "../settings/settings.ts";
import { NO_PROJECT } from "../store/flow-run.ts";
import type { Store } from "../store/store.ts";
import { Mask } from "../text/mask.ts";

type Secrets = {
  /** The project's secrets, which its steps get. */
  variables: Record<string, string>;
  /** Hides those, and the server's and the agents' own credentials. */
  mask: Mask;
};

/** A default password or a placeholder key, such as `postgres` or `ollama`. Hiding it would mangle results. */
const plainWord = /^[a-z]{1,10}$/;
const tokenInFile = /(?:token|key|secret|password|_auth|access|refresh)"?\s*[:=]\s*["']?([\w.~+/=-]{16,})/gi;
const passwordInFile = /(?:<password>|(?:password|npmAuthIdent)"?[ \t]*[:=][ \t]*["']?)([^\s"'<,]{8,})/gi;
/** As in Codex's `env_key = "AZURE_OPENAI_API_KEY"`. */
const nameOrPath = /^[A-Z_]+$|^~?\/[\w.-]+\//;

const tokensByFile = new LRUCache<string, string[]>({ max: 100 });
const masks = new LRUCache<string, Mask>({ max: 20 });

/** Read afresh for each run, so that a new secret or a refreshed sign-in counts at once, on every worker. */
export async function readSecrets(store: Store, projectId: number): Promise<Secrets> {
  // A terminal session may be in a checkout of any project.
  const where = projectId === NO_PROJECT ? {} : { projectId };
  const rows = await store.db.prisma.projectSecret.findMany({ where });
  const settings = store.settings();
  // Each read of `process.env` is a call into Node, so it is copied once.
  const env = { ...process.env };
  const own = [
    ...credentialsIn([env, settings]),
    ...storedSignIns(settings, env),
    ...signInFiles(store.dataDir).flatMap(tokensIn),
  ];
  const values = [...rows.map(({ value }) => value), ...own.filter((value) => !plainWord.test(value))];
  const key = values.join("\0");
  const mask = masks.get(key) ?? new Mask(values);
  masks.set(key, mask);
  const granted = rows.filter((row) => row.projectId === projectId);
  return { variables: Object.fromEntries(granted.map(({ name, value }) => [name, value])), mask };
}

function storedSignIns(settings: Settings, inherited: NodeJS.ProcessEnv): string[] {
  const environments = [{}, ...Object.values(settings.agents).map(({ env }) => env)];
  const files = environments.flatMap((own) => {
    const env = { ...inherited, ...own };
    const home = env.HOME ?? homedir();
    const ofAgents = knownAgents.flatMap(({ access }) =>
      [...access.signIn, ...access.settings].map((name) => join(access.folder(env, home), name)),
    );
    return [join(home, ".npmrc"), ...ofAgents.filter((file) => !file.endsWith(".md"))];
  });
  return [...new Set([...files, ...Object.values(packageSettings(inherited))])].flatMap(tokensIn);
}

function credentialsInText(text: string): string[] {
  const tokens = [tokenInFile, passwordInFile].flatMap((pattern) => [...text.matchAll(pattern)]);
  return [
    ...tokens.map(([, token = ""]) => token).filter((token) => !nameOrPath.test(token)),
    ...credentialsIn(text.match(/https?:\/\/[^\s"'<>,|]+/g)),
  ].filter((value) => !value.startsWith("$"));
}

function tokensIn(file: string): string[] {
  try {
    const stat = statSync(file, { throwIfNoEntry: false });
    if (!stat?.isFile()) return [];
    const version = `${stat.ctimeMs} ${stat.size} ${file}`;
    const tokens = tokensByFile.get(version) ?? credentialsInText(readFileSync(file, "utf8"));
    tokensByFile.set(version, tokens);
    return tokens;
  } catch {
    // What the server cannot read, its agents cannot print.
    return [];
  }
}
