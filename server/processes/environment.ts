import { delimiter } from "node:path";
import { serverVariables } from "../settings/access.ts";
import { credentialsIn } from "../settings/credentials.ts";
import type { Boundary } from "./boundary.ts";

type Source = Record<string, string | undefined>;

const postgresLogin = ["PGPASSWORD", "PGPASSFILE", "PGSERVICEFILE", "PGSSLKEY", "PGSSLPASSWORD"];
const forgeTokens = ["GITHUB_TOKEN", "GH_TOKEN"];
/** Set when the server is started from a git hook; they would aim every git command at that repository. */
const gitLocation = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/;
/** What `npm start` and `npx` say about our package. The operator's own `npm_config_*` are not among them. */
const addedByNpm =
  /^(NODE|INIT_CWD|npm_(command|execpath|node_execpath|lifecycle_\w+|package_\w+|config_(local_prefix|global_prefix|prefix|user_agent|npm_version|node_gyp|call|package|yes)))$/;

const credentialName =
  /PASSWORD|PASSWD|PASSPHRASE|(API|AUTH|ACCESS)_?(KEYS?|TOKEN)(_|$)|(^|_)(TOKEN|SECRETS?|KEY|PASS|PAT|AUTH|CREDENTIALS?|CREDS|COOKIE|JWT|DSN|WEBHOOK|ASKPASS)(_|$)|_PWD$|^(AWS_PROFILE|KUBECONFIG)$/i;
const credentialValue = /:\/\/[^/\s@]*:[^/\s@]+@|-----BEGIN [A-Z ]*PRIVATE KEY|^authorization:/i;

/** Wider than the credentials that are masked: it also covers what only leads to one, such as SSH_AUTH_SOCK. */
function looksLikeCredential(name: string, value: string): boolean {
  if (/^GIT_CONFIG_KEY_\d+$/.test(name)) return false;
  return credentialName.test(name) || credentialValue.test(value) || credentialsIn(value, name).length > 0;
}

type Rules = Pick<Boundary, "env" | "secrets" | "sandbox">;

/** The variables that are kept from a process unless `access.env` names them. */
export function withheldVariables(rules: Rules, source: Source = process.env): string[] {
  const confined = rules.sandbox !== "off";
  const isWithheld = (name: string, value: string) =>
    rules.secrets.includes(value) ||
    forgeTokens.includes(name) ||
    (Boolean(source.DATABASE_URL) && postgresLogin.includes(name)) ||
    (confined && looksLikeCredential(name, value));
  return Object.entries(source)
    .filter(([name, value]) => value && !rules.env.includes(name) && isWithheld(name, value))
    .map(([name]) => name)
    .filter((name) => !serverVariables.includes(name));
}

/** The server's environment, without credentials and the traces of how the server was started. */
export function processEnvironment(rules: Rules, source: Source = process.env): Record<string, string> {
  const withheld = withheldVariables(rules, source);
  const byNpm = source.npm_lifecycle_event !== undefined;
  const env: Record<string, string> = {};
  for (const [name, value] of Object.entries(source)) {
    if (value === undefined || serverVariables.includes(name) || gitLocation.test(name)) continue;
    // It says how to run the server, and `production` would make `npm ci` leave out a project's test tools.
    if ((name === "NODE_ENV" || (byNpm && addedByNpm.test(name))) && !rules.env.includes(name)) continue;
    if (!withheld.includes(name)) env[name] = value;
  }
  // Git refuses to start if one of its numbered settings lacks its value.
  for (const name of withheld) if (/^GIT_CONFIG_VALUE_\d+$/.test(name)) env[name] = "";
  const PATH = searchPath(source);
  return PATH === undefined ? env : { ...env, PATH };
}

/** `npm start` and `npx` put our Node and our tools first, where they would shadow the ones a project expects. */
export function searchPath({ PATH, npm_lifecycle_event = "" }: Source = process.env): string | undefined {
  if (!PATH || !/^(start|npx)$/.test(npm_lifecycle_event)) return PATH;
  const isOwn = (folder: string) => Number(folder.endsWith("node_modules/.bin"));
  return PATH.split(delimiter)
    .toSorted((a, b) => isOwn(a) - isOwn(b))
    .join(delimiter);
}
