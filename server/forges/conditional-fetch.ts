import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";

type Stored = { etag: string; headers: Headers; body: string };

const replies = new LRUCache<string, Stored>({
  maxSize: 8_000_000,
  sizeCalculation: ({ body }) => body.length + 2000,
});

/** A `fetch` that asks only for what has changed since the last reply. GitHub does not count a 304 against the limit. */
export async function conditionalFetch(url: string, init: RequestInit): Promise<Response> {
  if (init.method !== "GET") return fetch(url, init);
  const headers = new Headers(init.headers);
  const key = hash("sha256", `${headers.get("authorization")} ${url}`);
  const stored = replies.get(key);
  if (stored) headers.set("if-none-match", stored.etag);
  const response = await fetch(url, { ...init, headers });
  // Octokit reads the address of a page, which a response that is made by hand lacks.
  if (stored && response.status === 304)
    return Object.defineProperty(new Response(stored.body, { headers: stored.headers }), "url", {
      value: url,
    });
  const etag = response.headers.get("etag");
  if (response.status === 200 && etag && response.headers.get("content-type")?.includes("json"))
    replies.set(key, { etag, headers: response.headers, body: await response.clone().text() });
  return response;
}
