import { request } from "node:http";
import { text } from "node:stream/consumers";

/** An HTTP client with a cookie jar. Unlike `fetch`, it sends any `Host` and follows no redirect. */
export function httpClient(url, defaultHeaders = {}) {
  const jar = new Map();
  const cookie = () => [...jar].map((pair) => pair.join("=")).join("; ");

  /** Resolves with the reply's head. A string or Buffer is sent as it is, and anything else as JSON. */
  function open(method, path, body, headers = {}) {
    const raw = body === undefined || typeof body === "string" || Buffer.isBuffer(body);
    return new Promise((resolve, reject) => {
      const all = {
        ...(raw ? {} : { "content-type": "application/json" }),
        ...(jar.size > 0 ? { cookie: cookie() } : {}),
        ...defaultHeaders,
        ...headers,
      };
      request(new URL(path, url), { method, headers: all, agent: false }, (reply) => {
        for (const line of reply.headers["set-cookie"] ?? []) {
          const [, name, value] = /^([^=]+)=([^;]*)/.exec(line);
          if (value) jar.set(name, value);
          else jar.delete(name);
        }
        resolve(reply);
      })
        .on("error", reject)
        .end(raw ? body : JSON.stringify(body));
    });
  }

  async function send(method, path, body, headers) {
    const reply = await open(method, path, body, headers);
    const content = await text(reply);
    const isJson = content !== "" && reply.headers["content-type"] === "application/json";
    return { status: reply.statusCode, headers: reply.headers, body: isJson ? JSON.parse(content) : content };
  }

  /** A procedure's data, or a rejection with `{refusal, message}`. */
  async function unwrap(pending) {
    const { body } = await pending;
    if (body.result) return body.result.data;
    throw Object.assign(new Error(body.error.message), { refusal: body.error.data.refusal });
  }

  return {
    cookie,
    open,
    send,
    get: (path, headers) => send("GET", path, undefined, headers),
    post: (path, body = {}, headers = {}) => send("POST", path, body, headers),
    query: (name) => unwrap(send("GET", `/api/trpc/${name}`)),
    mutate: (name, input = {}) => unwrap(send("POST", `/api/trpc/${name}`, input)),
  };
}
