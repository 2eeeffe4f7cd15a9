import { Octokit } from "@octokit/core";
import { paginateRest } from "@octokit/plugin-paginate-rest";
import { retry } from "@octokit/plugin-retry";
import { throttling } from "@octokit/plugin-throttling";
import { z } from "zod";
import { Refusal } from "../errors.ts";
import { untilAborted } from "../until-aborted.ts";
import { conditionalFetch } from "./conditional-fetch.ts";
import type { Forge } from "./find-forge.ts";
import { explainFailure } from "./forge-error.ts";
import type { Api } from "./forge-kind.ts";
import { forgeKinds } from "./kinds.ts";

const Client = Octokit.plugin(paginateRest, retry, throttling);

const REQUEST_LIMIT_MS = 60_000;
const TAIL_CHARACTERS = 20_000;

// A rate limit can last an hour, so the step pauses for it. Waiting here would count against its timeout.
const doNotWait = () => false;

/** Once `signal` is aborted, every call fails at once and nothing more is sent. */
export function createApi(forge: Forge, signal: AbortSignal): Api {
  const { apiUrl, token, repository } = forge;
  const kind = forgeKinds[forge.kind];
  const client = new Client({
    baseUrl: apiUrl,
    userAgent: "needs-you",
    request: { fetch: fetchFrom(forge, signal) },
    retry: { retries: 2, doNotRetry: Array.from({ length: 100 }, (_, index) => 400 + index) },
    throttle: {
      enabled: kind.paced,
      id: apiUrl,
      onRateLimit: doNotWait,
      onSecondaryRateLimit: doNotWait,
    },
  });
  client.hook.before("request", ({ headers }) => {
    headers.authorization = `Bearer ${token}`;
  });

  async function call<Reply>(schema: z.ZodType<Reply>, request: () => Promise<unknown>): Promise<Reply> {
    const reply = await untilAborted(signal, () =>
      request().catch((error) => Promise.reject(explainFailure(forge, kind.tokenHint, error))),
    );
    const parsed = schema.safeParse(reply);
    if (parsed.success) return parsed.data;
    throw new Refusal(
      "conflict",
      `${apiUrl} did not answer as ${kind.label} does. Check the kind and the API address of ${forge.host} in the settings.`,
    );
  }
  const dataOf = async (route: string, parameters = {}) => (await client.request(route, parameters)).data;
  return {
    repository,
    get: (schema, path, query) => call(schema, () => dataOf(`GET ${path}`, query)),
    list: (schema, path, query, key) =>
      call(z.array(schema), async () => {
        // Gitea calls the page size `limit`.
        const items = await client.paginate<Record<string, unknown[]>>(`GET ${path}`, {
          per_page: 100,
          limit: 50,
          ...query,
        });
        return key ? items.flatMap((page) => page[key] ?? []) : items;
      }),
    tail: (path) =>
      call(z.string(), async () => {
        const body: ReadableStream = await dataOf(`GET ${path}`, {
          request: { parseSuccessResponseBody: false },
        });
        let tail = "";
        for await (const text of body.pipeThrough(new TextDecoderStream()))
          tail = (tail + text).slice(-TAIL_CHARACTERS);
        return tail;
      }),
    send: (schema, method, path, data) => call(schema, () => dataOf(`${method} ${path}`, { data })),
    graphql: (schema, query, variables) => call(schema, () => client.graphql(query, variables)),
  };
}

function fetchFrom({ apiUrl }: Forge, signal: AbortSignal) {
  const { origin } = new URL(apiUrl);
  return (address: string, init: RequestInit) => {
    // A link to the next page names the forge's public address, but the token goes only to the one in the settings.
    const { pathname, search } = new URL(address);
    return conditionalFetch(origin + pathname + search, {
      ...init,
      signal: AbortSignal.any([signal, AbortSignal.timeout(REQUEST_LIMIT_MS)]),
    });
  };
}
