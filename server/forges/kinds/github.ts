import { z } from "zod";
import type { Api, ForgeKind } from "../forge-kind.ts";
import type { Check, PullState } from "../replies.ts";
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

// `unstable` means that a check is failing which branch protection does not require.
const mergeabilities: Record<string, PullState["mergeability"]> = {
  clean: "clean",
  has_hooks: "clean",
  unstable: "clean",
  dirty: "conflict",
  behind: "behind",
  blocked: "blocked",
  draft: "blocked",
};

const verdicts: Record<string, Posted["verdict"]> = {
  APPROVED: "approved",
  CHANGES_REQUESTED: "changes_requested",
};

const checkRunReply = z.object({
  id: z.number(),
  name: z.string(),
  conclusion: z.string().nullable(),
  html_url: z.string().nullable(),
  app: z.object({ slug: z.string().optional() }).nullish(),
  output: z.object({ title: z.string().nullish(), summary: z.string().nullish() }),
});

const lineCommentReply = commentReply.extend({
  pull_request_review_id: z.number().nullish(),
  path: z.string(),
  diff_hunk: z.string(),
  line: z.int().nullish(),
  original_line: z.int().nullish(),
});

const eventReply = z.object({
  event: z.string(),
  actor: userReply,
  created_at: z.string(),
  label: z.object({ name: z.string() }).optional(),
});

export const github: ForgeKind = {
  label: "GitHub",
  tokenHint:
    "It needs write access to contents and pull requests (the repo scope), and to workflows if a flow may change them.",
  apiPath: "/api/v3",
  hosted: {
    host: "github.com",
    apiUrl: "https://api.github.com",
    tokenVariables: ["GITHUB_TOKEN", "GH_TOKEN"],
  },
  paced: true,
  maxBody: 65_000,

  explainPush(gitError) {
    const file = /to create or update workflow `([^`]+)` without `workflows?`/.exec(gitError)?.[1];
    return (
      file &&
      `The token may not change ${file}. Give it the \`workflow\` scope (for a fine-grained token, write access to Workflows), and retry.`
    );
  },

  readRepository,

  async findOpenPull(api, branch) {
    const head = `${api.repository.split("/")[0]}:${branch}`;
    return pullFrom(
      api,
      branch,
      await api.list(pullReply, inRepository(api, "/pulls"), { state: "open", head }),
    );
  },

  async createPull(api, head, fields) {
    return toPull(await api.send(pullReply, "POST", inRepository(api, "/pulls"), { head, ...fields }));
  },

  async updatePull(api, pull, { draft = pull.draft, ...fields }) {
    const path = inRepository(api, `/pulls/${pull.number}`);
    if (Object.keys(fields).length > 0) await api.send(pullReply, "PATCH", path, fields);
    if (draft !== pull.draft) await setDraft(api, path, draft);
  },

  async readPull(api, number) {
    const reply = await api.get(
      pullStateReply.extend({ mergeable_state: z.string() }),
      inRepository(api, `/pulls/${number}`),
    );
    return toPullState(api, reply, mergeabilities[reply.mergeable_state] ?? "unknown");
  },

  async readChecks(api, commit) {
    const path = inRepository(api, `/commits/${commit}`);
    const runs = await api.list(checkRunReply, `${path}/check-runs`, { filter: "latest" });
    const statuses = await api.list(
      statusReply.extend({ state: z.string() }),
      `${path}/status`,
      {},
      "statuses",
    );
    return [
      ...runs.map((run) => fromCheckRun(api, run)),
      ...statuses.map((status) => toCheck(status, status.state)),
    ];
  },

  async readFeedback(api, number) {
    const path = inRepository(api, `/pulls/${number}`);
    const reviews = await api.list(reviewReply, `${path}/reviews`);
    const comments = await api.list(lineCommentReply, `${path}/comments`);
    // A review that is still being written has no time, and a dismissed one no longer counts.
    const ignored = new Set(
      reviews.filter(({ state }) => ["PENDING", "DISMISSED"].includes(state)).map(({ id }) => id),
    );
    return withConversation(api, number, [
      ...reviews
        .filter(({ id }) => !ignored.has(id))
        .map(({ id, state, submitted_at, ...review }) => ({
          ...review,
          id: `review-${id}`,
          created_at: String(submitted_at),
          verdict: verdicts[state],
        })),
      ...comments
        .filter(({ pull_request_review_id: review }) => !ignored.has(review ?? 0))
        .map(({ id, path, line, original_line, diff_hunk, ...comment }) => ({
          ...comment,
          id: `line-${id}`,
          place: { path, line: line ?? original_line ?? null, hunk: diff_hunk },
        })),
    ]);
  },

  requestMerge: (api, number, sha, merge_method) =>
    api.send(z.unknown(), "PUT", inRepository(api, `/pulls/${number}/merge`), { sha, merge_method }),

  listIssues: (api, label) =>
    listIssues(api, label, async (number, name) => {
      const events = await api.list(eventReply, inRepository(api, `/issues/${number}/events`));
      const added = events.findLast(({ event, label }) => event === "labeled" && label?.name === name);
      if (!added) return undefined;
      const wasEdited = async () =>
        events.slice(events.indexOf(added)).some(({ event }) => event === "renamed") ||
        (await bodyEditedAt(api, number)) >= Date.parse(added.created_at);
      return { login: added.actor?.login, at: added.created_at, wasEdited };
    }),
};

/** 0 if it never was. The REST API does not tell this. */
async function bodyEditedAt(api: Api, number: number): Promise<number> {
  const [owner = "", name = ""] = api.repository.split("/");
  const { repository } = await api.graphql(
    z.object({ repository: z.object({ issue: z.object({ lastEditedAt: z.string().nullable() }) }) }),
    `query($owner: String!, $name: String!, $number: Int!) {
      repository(owner: $owner, name: $name) { issue(number: $number) { lastEditedAt } }
    }`,
    { owner, name, number },
  );
  return new Date(repository.issue.lastEditedAt ?? 0).getTime();
}

function fromCheckRun(
  api: Api,
  { id, name, conclusion, html_url, app, output }: z.infer<typeof checkRunReply>,
): Check {
  return {
    name,
    state:
      conclusion === null
        ? "pending"
        : ["success", "neutral", "skipped"].includes(conclusion)
          ? "passed"
          : "failed",
    summary: [output.title, output.summary].filter(Boolean).join("\n"),
    url: html_url,
    // A job of GitHub Actions has the same id as its check run.
    readLog: async () => (app?.slug === "github-actions" ? readJobLog(api, id) : null),
  };
}

/** The REST API cannot change this. */
async function setDraft(api: Api, path: string, draft: boolean): Promise<void> {
  const { node_id: id } = await api.get(z.object({ node_id: z.string() }), path);
  const mutation = draft ? "convertPullRequestToDraft" : "markPullRequestReadyForReview";
  const query = `mutation($id: ID!) { ${mutation}(input: {pullRequestId: $id}) { clientMutationId } }`;
  await api.graphql(z.unknown(), query, { id });
}
