// Gitea's API follows GitHub's, so the two share these parts.
import { z } from "zod";
import type { Api, Pull, Repository } from "../forge-kind.ts";

export const webUrl = z.url({ protocol: /^https?$/ });

export const pullReply = z.object({
  number: z.int(),
  html_url: webUrl,
  title: z.string(),
  draft: z.boolean().default(false),
  base: z.object({ ref: z.string() }),
  head: z.object({ ref: z.string(), repo: z.object({ full_name: z.string() }).nullish() }),
});

type PullReply = z.infer<typeof pullReply>;

export const inRepository = (api: Api, path = "") => `/repos/${api.repository}${path}`;

export async function readRepository(api: Api): Promise<Repository> {
  const reply = z.object({ full_name: z.string().regex(/^[\w.-]+\/[\w.-]+$/), default_branch: z.string() });
  const { full_name, default_branch } = await api.get(reply, inRepository(api));
  return { name: full_name, defaultBranch: default_branch };
}

export function toPull({ number, html_url, title, draft, base }: PullReply): Pull {
  return { number, url: html_url, title, draft, base: base.ref };
}

/** A fork's branch of the same name is someone else's. */
export function pullFrom(api: Api, branch: string, pulls: PullReply[]): Pull | undefined {
  const found = pulls.find(({ head }) => head.ref === branch && head.repo?.full_name === api.repository);
  return found && toPull(found);
}
