import type { ForgeKind } from "../forge-kind.ts";
import { inRepository, pullFrom, pullReply, readRepository, toPull } from "./common.ts";

// A draft is a pull request whose title starts with one of these.
const DRAFT_PREFIX = /^(WIP:|\[WIP\]) */i;
const titled = (title: string, draft: boolean) =>
  draft && !DRAFT_PREFIX.test(title) ? `WIP: ${title}` : title;

export const gitea: ForgeKind = {
  label: "Gitea or Forgejo",
  tokenHint: "It needs read and write access to repositories.",
  apiPath: "/api/v1",
  paced: false,
  maxBody: 65_000,

  readRepository,

  async findOpenPull(api, branch) {
    const pulls = await api.list(pullReply, inRepository(api, "/pulls"), { state: "open", limit: 50 });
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
};
