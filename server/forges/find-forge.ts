import { type ForgeEntry, type ForgeKindName, forgeKindNames, forgeKinds, usualApiUrl } from "./kinds.ts";
import type { Origin } from "./origin.ts";

export type Forge = {
  kind: ForgeKindName;
  /** Its name in the settings. */
  host: string;
  /** `owner/name` */
  repository: string;
  apiUrl: string;
  /** Where git reaches its repositories. */
  siteUrl: string;
  token: string;
};

type Entries = Record<string, ForgeEntry>;

/**
 * The forge that an origin belongs to. The origin only picks the entry and names the repository:
 * the addresses that the token goes to come from the settings alone.
 */
export function findForge(origin: Origin, forges: Entries, env = process.env): Forge | null {
  const { hosts, protocol, repository } = origin;
  const entries = [...Object.entries(forges), ...fromEnvironment(env)];
  const named = (host: string) => entries.find(([key]) => key.toLowerCase() === host);
  // An SSH address does not have the forge's web port, so it matches a host with any port.
  const onHost = entries.filter(([key]) => hosts.some((host) => key.toLowerCase().startsWith(`${host}:`)));
  const onlyOne = protocol.includes("ssh") && onHost.length === 1 ? onHost[0] : undefined;
  const entry = hosts.map(named).find(Boolean) ?? onlyOne;
  if (!entry) return null;

  const [host, { kind, token, api_url }] = entry;
  const isLocal = protocol === "http:" && /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/.test(host);
  const apiUrl = (api_url ?? usualApiUrl(kind, host, isLocal ? "http:" : "https:")).replace(/\/+$/, "");
  const apiPath = /\/api\/v\d$/;
  const siteUrl = apiPath.test(apiUrl) ? apiUrl.replace(apiPath, "") : apiUrl.replace("://api.", "://");
  return { kind, host, repository, apiUrl, siteUrl, token: token.trim() };
}

function fromEnvironment(env: NodeJS.ProcessEnv): [string, ForgeEntry][] {
  return forgeKindNames.flatMap((kind) => {
    const { hosted } = forgeKinds[kind];
    const token = hosted?.tokenVariables.map((name) => env[name]).find(Boolean);
    return hosted && token ? [[hosted.host, { kind, token }]] : [];
  });
}
