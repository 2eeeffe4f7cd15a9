import type { IncomingMessage } from "node:http";
import { text as readText } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { type ErrorCode, errorStatus, messageOf, Refusal } from "../../errors.ts";
import { note } from "../output.ts";

const DEFAULT_URL = "http://127.0.0.1:4747";
const TIMEOUT_MS = 60_000;
const RETRY_MS = 1000;

type Query = Record<string, string | number | undefined>;
type RequestOptions = { timeoutMs?: number; method?: string };

export function serverUrl(): string {
  const given = process.env.NEEDS_YOU_URL?.trim() || DEFAULT_URL;
  const address = given.includes("://") ? given : `http://${given}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username) {
    throw new Refusal("invalid", `NEEDS_YOU_URL must be an address such as ${DEFAULT_URL}.`);
  }
  return url.origin + url.pathname.replace(/(\/api)?\/*$/, "");
}

export const pageOf = (id: number) => `${serverUrl()}/flow-runs/${id}`;

export function token(): string {
  const text = process.env.NEEDS_YOU_TOKEN?.trim() ?? "";
  if (/^[!-~]+$/.test(text)) return text;
  throw new Refusal(
    "unauthorized",
    `NEEDS_YOU_TOKEN ${text ? "holds no token" : "is not set"}. Make one with \`needs-you token create\`, or in Settings.`,
  );
}

/** `path` is below `/api`. A refusal of the server's is thrown as one. */
export function get<Reply>(path: string, query: Query = {}, options?: RequestOptions): Promise<Reply> {
  const given = Object.entries(query).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, String(value)]],
  );
  return request(`${path}?${new URLSearchParams(given)}`, undefined, options);
}

export function post<Reply>(path: string, body: object, options?: RequestOptions): Promise<Reply> {
  return request(path, JSON.stringify(body), options);
}

export const patch = <Reply>(path: string, body: object) => post<Reply>(path, body, { method: "PATCH" });

export function postBytes<Reply>(path: string, bytes: Buffer): Promise<Reply> {
  return request(path, bytes, { timeoutMs: 10 * TIMEOUT_MS });
}

async function request<Reply>(
  path: string,
  body: string | Buffer | undefined,
  { timeoutMs = TIMEOUT_MS, method = body === undefined ? "GET" : "POST" }: RequestOptions = {},
): Promise<Reply> {
  const url = serverUrl();
  const type = body instanceof Buffer ? "application/octet-stream" : "application/json";
  const headers = { authorization: `Bearer ${token()}`, "content-type": type };
  // Loading `fetch` would double the time that a command takes.
  const client = await (url.startsWith("https:") ? import("node:https") : import("node:http"));
  const signal = AbortSignal.timeout(timeoutMs);
  let reply: IncomingMessage;
  let text: string;
  try {
    reply = await new Promise((resolve, reject) => {
      client.request(`${url}/api${path}`, { method, headers, signal }, resolve).on("error", reject).end(body);
    });
    text = await readText(reply);
  } catch (error) {
    const why = signal.aborted ? "timed out" : ((error as NodeJS.ErrnoException).code ?? messageOf(error));
    throw new Refusal(
      "unavailable",
      `No server answers at ${url} (${why}). Start one with \`needs-you serve\`, or set NEEDS_YOU_URL.`,
    );
  }
  if (reply.statusCode === 200 && reply.headers["content-type"]?.includes("text/csv")) return text as Reply;
  const value = reply.headers["content-type"]?.includes("json") ? JSON.parse(text) : undefined;
  if (reply.statusCode === 200 && value !== undefined) return value;
  throw refusalIn(reply, value);
}

function refusalIn(
  { statusCode: status = 0, headers: { location } }: IncomingMessage,
  body?: { error?: string; message?: string },
): Refusal {
  const { error = "", message } = body ?? {};
  if (message && Object.hasOwn(errorStatus, error)) return new Refusal(error as ErrorCode, message);
  const what = location ? `redirects to ${location}` : `answered with status ${status}`;
  return new Refusal(
    status >= 500 ? "unavailable" : "invalid",
    `${serverUrl()} ${what}. ${message ?? "Is NEEDS_YOU_URL the address of a Needs You server?"}`,
  );
}

/** Tries again for as long as the server is away, so that a command which waits outlasts a restart. */
export async function withRetries<Reply>(read: () => Promise<Reply>): Promise<Reply> {
  for (let tries = 0; ; tries++) {
    try {
      const reply = await read();
      if (tries > 0) note("The server is back.");
      return reply;
    } catch (error) {
      if (!(error instanceof Refusal && ["unavailable", "rate_limited"].includes(error.code))) throw error;
      if (tries === 0) note(`${serverUrl()} does not answer. Still waiting…`);
      await delay(RETRY_MS);
    }
  }
}
