import { z } from "zod";
import { messageOf, Refusal } from "../errors.ts";
import { oneLine } from "../text/shorten.ts";
import type { Forge } from "./find-forge.ts";

const pullSchema = z.object({
  number: z.int(),
  html_url: z.url({ protocol: /^https?$/ }),
  head: z.object({ ref: z.string(), repo: z.object({ full_name: z.string() }).nullish() }),
});

export type Pull = z.infer<typeof pullSchema>;

export type PullText = { title: string; body: string; base: string; draft: boolean };

export async function defaultBranch(forge: Forge): Promise<string> {
  return z.object({ default_branch: z.string() }).parse(await request(forge, "GET", "")).default_branch;
}

export async function findOpenPull(forge: Forge, branch: string): Promise<Pull | undefined> {
  const head = `${forge.repository.split("/")[0]}:${branch}`;
  // Gitea cannot filter by branch, so its pages are read until one is empty.
  const filter = forge.kind === "github" ? new URLSearchParams({ head }) : "limit=50";
  for (let page = 1; ; page++) {
    const pulls = z
      .array(pullSchema)
      .parse(await request(forge, "GET", `/pulls?state=open&${filter}&page=${page}`));
    const isOurs = ({ head }: Pull) =>
      head.ref === branch && head.repo?.full_name.toLowerCase() === forge.repository.toLowerCase();
    const found = pulls.find(isOurs);
    if (found || pulls.length === 0 || forge.kind === "github") return found;
  }
}

export async function createPull(forge: Forge, branch: string, text: PullText): Promise<Pull> {
  const draft = forge.kind === "github" && { draft: text.draft };
  return pullSchema.parse(
    await request(forge, "POST", "/pulls", { head: branch, ...fields(forge, text), ...draft }),
  );
}

export async function updatePull(forge: Forge, number: number, text: PullText): Promise<Pull> {
  return pullSchema.parse(await request(forge, "PATCH", `/pulls/${number}`, fields(forge, text)));
}

/** Gitea knows a draft by its title. */
function fields(forge: Forge, { title, body, base, draft }: PullText) {
  return { title: draft && forge.kind === "gitea" ? `WIP: ${title}` : title, body, base };
}

async function request(forge: Forge, method: string, path: string, body?: object): Promise<unknown> {
  const { host } = new URL(forge.apiUrl);
  const hide = (text: string) => text.replaceAll(forge.token, "[token]");
  const response = await fetch(forge.apiUrl + path, {
    method,
    headers: {
      authorization: `Bearer ${forge.token}`,
      accept: forge.kind === "github" ? "application/vnd.github+json" : "application/json",
      "content-type": "application/json",
      "user-agent": "needs-you",
    },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(60_000),
  }).catch((error) => {
    throw new Refusal(
      "unavailable",
      hide(`${host} could not be reached: ${messageOf(error.cause ?? error)}`),
    );
  });
  if (response.ok) return response.json();
  const advice = [401, 403, 404].includes(response.status)
    ? ` Check that the token for ${host} may write to ${forge.repository}.`
    : "";
  const text = await response.text();
  const reason = oneLine(hide(advice ? (/"message": ?"([^"]+)"/.exec(text)?.[1] ?? text) : text), 500);
  throw new Refusal(
    "conflict",
    `${host} answered ${response.status}: ${reason.replace(/\.?$/, ".")}${advice}`,
  );
}
