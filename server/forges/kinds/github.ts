import { z } from "zod";
import type { Api, ForgeKind } from "../forge-kind.ts";
import { inRepository, pullFrom, pullReply, readRepository, toPull } from "./common.ts";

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
};

/** The REST API cannot change this. */
async function setDraft(api: Api, path: string, draft: boolean): Promise<void> {
  const { node_id: id } = await api.get(z.object({ node_id: z.string() }), path);
  const mutation = draft ? "convertPullRequestToDraft" : "markPullRequestReadyForReview";
  await api.graphql(`mutation($id: ID!) { ${mutation}(input: {pullRequestId: $id}) { clientMutationId } }`, {
    id,
  });
}
