type Forges = Record<string, { kind: "github" | "gitea"; token: string; api_url?: string }>;

export type Forge = {
  kind: "github" | "gitea";
  /** `owner/name` */
  repository: string;
  /** The repository's own address in the API. */
  apiUrl: string;
  pushUrl: string;
  token: string;
};

/**
 * The forge that an origin belongs to. The origin only picks the entry and names the repository:
 * the addresses that the token goes to come from the settings alone.
 */
export function findForge(origin: string, forges: Forges, env = process.env): Forge | null {
  const parsed = parseOrigin(origin);
  if (!parsed) return null;
  const { url, repository } = parsed;

  const githubToken = env.GITHUB_TOKEN || env.GH_TOKEN;
  const known: Forges = {
    ...(githubToken && { "github.com": { kind: "github", token: githubToken } }),
    ...forges,
  };
  const entries = Object.entries(known);
  const named = (name: string) => entries.find(([key]) => key.toLowerCase() === name.toLowerCase());
  // An address for SSH says nothing of the port that the forge's pages are on.
  const onHost = entries.filter(([key]) => key.toLowerCase().startsWith(`${url.hostname.toLowerCase()}:`));
  const onlyOne = url.protocol === "ssh:" && onHost.length === 1 ? onHost[0] : undefined;
  const entry = named(url.host) ?? named(url.hostname) ?? onlyOne;
  if (!entry) return null;

  const [host, { kind, token, api_url }] = entry;
  const api = (api_url ?? defaultApi(kind, host, url.protocol)).replace(/\/+$/, "");
  const site = /\/api\/v\d$/.test(api) ? api.replace(/\/api\/v\d$/, "") : api.replace("://api.", "://");
  return {
    kind,
    repository,
    token: token.trim(),
    apiUrl: `${api}/repos/${repository}`,
    pushUrl: `${site}/${repository}.git`,
  };
}

/** Null for an origin that names no repository on a host, such as a folder. */
export function parseOrigin(origin: string): { url: URL; repository: string } | null {
  const url = URL.parse(origin.includes("://") ? origin : `ssh://${origin.replace(/:\/?/, "/")}`);
  const repository = url?.pathname.replace(/(\.git)?\/*$/, "").match(/\/([\w.-]+\/[\w.-]+)$/)?.[1];
  return url?.host && repository ? { url, repository } : null;
}

function defaultApi(kind: Forge["kind"], host: string, protocol: string): string {
  if (host === "github.com") return "https://api.github.com";
  const isLocal = protocol === "http:" && /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/.test(host);
  return `${isLocal ? "http" : "https"}://${host}/api/${kind === "github" ? "v3" : "v1"}`;
}
