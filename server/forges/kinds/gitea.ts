import { z } from "zod";
import { orMissing } from "../forge-error.ts";
import type { Api, ForgeKind } from "../forge-kind.ts";
import {
  commentReply,
  inRepository,
  listIssues,
  type Posted,
  pullFrom,
  pullReply,
  pullStateReply,
  readJobLog,
  readRepository,
  reviewReply,
  statusReply,
  toCheck,
  toPull,
  toPullState,
  userReply,
  withConversation,
} from "./common.ts";

const verdicts: Record<string, Posted["verdict"]> = {
  APPROVED: "approved",
  REQUEST_CHANGES: "changes_requested",
};

// `position` is the line in the new file, and `original_position` in the old one. The other is 0.
const lineCommentReply = commentReply.extend({
  path: z.string(),
  diff_hunk: z.string(),
  position: z.int(),
  original_position: z.int(),
});

const timelineReply = z.object({
  type: z.string(),
  body: z.string(),
  user: userReply,
  created_at: z.string(),
  label: z.object({ name: z.string() }).nullish(),
});

// A draft is a pull request whose title starts with one of these.
const DRAFT_PREFIX = /^(WIP:|\[WIP\]) */i;
const titled = (title: string, draft: boolean) =>
  draft && !DRAFT_PREFIX.test(title) ? `WIP: ${title}` : title;

export const gitea: ForgeKind = {
  label: "Gitea or Forgejo",
  // Gitea tells only a repository's admins who may write to it.
  tokenHint:
    "It needs the scopes write:repository and read:issue, and its account must be an admin of the repository.",
  apiPath: "/api/v1",
  paced: false,
  maxBody: 65_000,

  readRepository,

  async findOpenPull(api, branch) {
    const pulls = await api.list(pullReply, inRepository(api, "/pulls"), { state: "open" });
    return pullFrom(api, branch, pulls);
  },

  async createPull(api, head, { title, draft, ...fields }) {
    const body = { head, title: titled(title, draft), ...fields };
    return toPull(await api.send(pullReply, "POST", inRepository(api, "/pulls"), body));
  },

  async updatePull(api, pull, { title, draft, ...fields }) {
    const retitled = (title ?? draft) !== undefined && {
      title: titled(title ?? pull.title.replace(DRAFT_PREFIX, ""), draft ?? DRAFT_PREFIX.test(pull.title)),
    };
    await api.send(pullReply, "PATCH", inRepository(api, `/pulls/${pull.number}`), {
      ...fields,
      ...retitled,
    });
  },

  async readPull(api, number) {
    const reply = await api.get(pullStateReply, inRepository(api, `/pulls/${number}`));
    return toPullState(api, reply, reply.draft ? "blocked" : reply.mergeable ? "clean" : "unknown");
  },

  async readChecks(api, commit) {
    const reply = statusReply.extend({ id: z.int(), status: z.string() });
    const all = await api.list(reply, inRepository(api, `/commits/${commit}/statuses`));
    const latest = new Map(all.sort((a, b) => a.id - b.id).map((status) => [status.context, status]));
    return [...latest.values()].map((status) => ({
      ...toCheck(status, status.status),
      readLog: () => readActionsLog(api, status.target_url),
    }));
  },

  async readFeedback(api, number) {
    const path = inRepository(api, `/pulls/${number}/reviews`);
    const reviews = await everyPage(
      api,
      reviewReply.extend({ dismissed: z.boolean(), comments_count: z.int() }),
      path,
    );
    const posts: Posted[] = [];
    for (const { id, state, dismissed, submitted_at, comments_count, ...review } of reviews) {
      if (dismissed || state === "PENDING") continue;
      posts.push({
        ...review,
        id: `review-${id}`,
        created_at: String(submitted_at),
        verdict: verdicts[state],
      });
      const comments =
        comments_count > 0 ? await api.get(z.array(lineCommentReply), `${path}/${id}/comments`) : [];
      for (const { id, path, position, original_position, diff_hunk, ...comment } of comments)
        posts.push({
          ...comment,
          id: `line-${id}`,
          place: { path, line: position || original_position || null, hunk: diff_hunk },
        });
    }
    return withConversation(api, number, posts);
  },

  requestMerge: (api, number, head_commit_id, Do) =>
    api.send(z.unknown(), "POST", inRepository(api, `/pulls/${number}/merge`), { Do, head_commit_id }),

  listIssues: (api, label) =>
    listIssues(api, label, async (number, name) => {
      const events = await everyPage(api, timelineReply, inRepository(api, `/issues/${number}/timeline`));
      // The body is "1" where the label was added, and empty where it was removed.
      const added = events.findLast(
        ({ type, body, label }) => type === "label" && body && label?.name === name,
      );
      // The API has no history of edits, so any later update may have been one.
      return added && { login: added.user?.login, at: added.created_at, wasEdited: async () => true };
    }),
};

/** For the lists that have pages, but no link to the next one. */
async function everyPage<Item>(api: Api, item: z.ZodType<Item>, path: string): Promise<Item[]> {
  const items: Item[] = [];
  for (let page = 1; ; page++) {
    const more = await api.get(z.array(item).nullable(), path, { page, limit: 50 });
    if (!more?.length) return items;
    items.push(...more);
  }
}

/** A check of Gitea Actions links to its job's page, but the log is read by the job's id. */
async function readActionsLog(api: Api, link: string | null | undefined): Promise<string | null> {
  const page = link?.match(/\/actions\/runs\/\d+\/jobs\/\d+$/)?.[0];
  if (!page) return null;
  const jobReply = z.object({ id: z.int(), html_url: z.string() });
  const jobs = await orMissing(api.list(jobReply, inRepository(api, "/actions/jobs"), { status: "failure" }));
  const job = jobs?.find(({ html_url }) => html_url.endsWith(page));
  return job ? readJobLog(api, job.id) : null;
}
