import { z } from "zod";
import type { ForgeKind } from "./forge-kind.ts";
import { gitea } from "./kinds/gitea.ts";
import { github } from "./kinds/github.ts";

export const forgeKinds = { github, gitea } satisfies Record<string, ForgeKind>;

export type ForgeKindName = keyof typeof forgeKinds;

export const forgeKindNames = Object.keys(forgeKinds) as ForgeKindName[];

/** One entry under `forges` in the settings. */
export const forgeEntry = z.strictObject({
  kind: z.enum(forgeKindNames),
  api_url: z
    .url({ protocol: /^https?$/, error: "must be an address that starts with http:// or https://" })
    .optional(),
  token: z.string(),
  webhook_secret: z.string().min(1).optional(),
});

export type ForgeEntry = z.infer<typeof forgeEntry>;

/** An entry as the API and the CLI accept it. */
export const forgeInput = forgeEntry.extend({
  host: z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^[a-z0-9][a-z0-9.-]{0,252}(:\d{1,5})?$/, "must be a host name alone, such as github.com"),
  token: z
    .string()
    .trim()
    .regex(/^[!-~]{1,4000}$/, "must be the token alone, with no spaces"),
});

/** The kind to suggest for a host. */
export function likelyKind(host: string): ForgeKindName {
  return forgeKindNames.find((name) => host.includes(name)) ?? "gitea";
}

export function usualApiUrl(name: ForgeKindName, host: string, protocol = "https:"): string {
  const { hosted, apiPath } = forgeKinds[name];
  return host.toLowerCase() === hosted?.host ? hosted.apiUrl : `${protocol}//${host}${apiPath}`;
}
