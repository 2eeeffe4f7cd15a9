// Gitea's API follows GitHub's, so the two share these parts.
import { z } from "zod";
import { orMissing } from "../forge-error.ts";
import type { Api, Repository } from "../forge-kind.ts";
import type { Check, Feedback, Issue, Pull, PullState } from "../replies.ts";

const webUrl = z.url({ protocol: /^https?$/ });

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

export const pullStateReply = pullReply.extend({
  state: z.enum(["open", "closed"]),
  merged: z.boolean().default(false),
  merge_commit_sha: z.string().nullish(),
  merged_at: z.string().nullish(),
  mergeable: z.boolean().nullish(),
  base: pullReply.shape.base.extend({ sha: z.string().nullish() }),
  head: pullReply.shape.head.extend({ sha: z.string() }),
});

export function toPullState(
  api: Api,
  reply: z.infer<typeof pullStateReply>,
  mergeability: PullState["mergeability"],
): PullState {
  const { state, merged, merge_commit_sha, head } = reply;
  return {
    ...toPull(reply),
    state: merged ? "merged" : state,
    branch: head.ref,
    commit: head.sha,
    baseCommit: reply.base.sha || null,
    fromFork: head.repo?.full_name !== api.repository,
    mergeability,
    // Until it is merged, GitHub returns a test merge commit here.
    mergeCommit: (merged && merge_commit_sha) || null,
    mergedAt: (merged && reply.merged_at) || null,
  };
}

/** Null for an account that was deleted. */
export const userReply = z.object({ login: z.string() }).nullish();

export const commentReply = z.object({
  id: z.number(),
  user: userReply,
  body: z.string().nullish(),
  created_at: z.string(),
});

export const reviewReply = commentReply
  .omit({ created_at: true })
  .extend({ state: z.string(), submitted_at: z.string().optional() });

export type Posted = Omit<z.infer<typeof commentReply>, "id"> & Pick<Feedback, "id" | "verdict" | "place">;

/** Adds the comments of the pull request's conversation to `reviews`, and looks up each author once. */
export async function withConversation(api: Api, number: number, reviews: Posted[]): Promise<Feedback[]> {
  const comments = await api.list(commentReply, inRepository(api, `/issues/${number}/comments`));
  const posts: Posted[] = [
    ...reviews,
    ...comments.map((comment) => ({ ...comment, id: `comment-${comment.id}` })),
  ];
  const mayWrite = writerCheck(api);
  const feedback: Feedback[] = [];
  for (const { id, user, body, created_at, verdict, place } of posts) {
    if (!body && !verdict) continue;
    const [author, at] = [user?.login ?? "ghost", new Date(created_at).toISOString()];
    feedback.push({
      id,
      author,
      authorMayWrite: await mayWrite(user?.login),
      at,
      text: body ?? "",
      verdict,
      place,
    });
  }
  return feedback.sort((a, b) => a.at.localeCompare(b.at));
}

const issueReply = z.object({
  id: z.int(),
  number: z.int(),
  html_url: webUrl,
  title: z.string(),
  body: z.string().nullish(),
  user: userReply,
  updated_at: z.string(),
  labels: z.array(z.object({ name: z.string() })),
  pull_request: z.unknown().optional(),
});

/** Who added a label and when. `wasEdited` tells whether the title or body may have changed since. */
type Labeling = { login: string | undefined; at: string; wasEdited(): Promise<boolean> };

/** Adding a label updates its issue too, and the two times are in whole seconds. */
const SAME_MOMENT_MS = 1000;

/** The open issues with a label, the oldest first. */
export async function listIssues(
  api: Api,
  label: string,
  lastLabeling: (number: number, label: string) => Promise<Labeling | undefined>,
): Promise<Issue[]> {
  const replies = await api.list(issueReply, inRepository(api, "/issues"), { state: "open", labels: label });
  const mayWrite = writerCheck(api);
  const issues: Issue[] = [];
  for (const { id, number, html_url, title, body, user, updated_at, labels, pull_request } of replies) {
    // Both forges list pull requests here too, and Gitea ignores a label that it does not know.
    const name = labels.find((each) => each.name.toLowerCase() === label.toLowerCase())?.name;
    if (pull_request || !name) continue;
    const labeling = await lastLabeling(number, name);
    // Besides writers, only its author can edit an issue.
    const isChanged = async ({ at, wasEdited }: Labeling) =>
      Date.parse(updated_at) > Date.parse(at) + SAME_MOMENT_MS &&
      !(await mayWrite(user?.login)) &&
      wasEdited();
    issues.push({
      id,
      number,
      url: html_url,
      title,
      body: body ?? "",
      labelerMayWrite: !!labeling && (await mayWrite(labeling.login)) && !(await isChanged(labeling)),
    });
  }
  return issues.sort((a, b) => a.number - b.number);
}

function writerCheck(api: Api): (login: string | undefined) => Promise<boolean> {
  const known = new Map<string, boolean>();
  return async (login) => {
    if (!login) return false;
    if (!known.has(login)) {
      const path = inRepository(api, `/collaborators/${encodeURIComponent(login)}/permission`);
      const reply = await orMissing(api.get(z.object({ permission: z.string() }), path));
      known.set(login, ["write", "admin", "owner"].includes(reply?.permission ?? ""));
    }
    return known.get(login) === true;
  };
}

export function readJobLog(api: Api, job: number): Promise<string | null> {
  return orMissing(api.tail(inRepository(api, `/actions/jobs/${job}/logs`)));
}

export const statusReply = z.object({
  context: z.string(),
  description: z.string().nullish(),
  target_url: z.string().nullish(),
});

export function toCheck(
  { context, description, target_url }: z.infer<typeof statusReply>,
  state: string,
): Check {
  return {
    name: context,
    state: state === "pending" ? state : ["success", "skipped"].includes(state) ? "passed" : "failed",
    summary: description ?? "",
    url: target_url || null,
    readLog: async () => null,
  };
}
