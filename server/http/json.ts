import type { Logger } from "pino";
import { failureOf } from "../api/failure.ts";
import { messageOf, Refusal } from "../errors.ts";
import { parseExactJson } from "../text/exact-json.ts";
import type { Exchange } from "./route.ts";

/** Sets Content-Length, so that small replies are not compressed. */
export function json(value: unknown, status = 200): Response {
  const text = JSON.stringify(value);
  const headers = { "Content-Type": "application/json", "Content-Length": String(Buffer.byteLength(text)) };
  return new Response(text, { status, headers });
}

export function failureReply(logger: Logger, error: unknown): Response {
  const { code, status, message } = failureOf(error);
  if (code === "internal") logger.error({ err: error }, "A request failed");
  const reply = json({ error: code, message }, status);
  if (code === "unauthorized") reply.headers.set("WWW-Authenticate", "Bearer");
  return reply;
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** The body as a JSON object, whatever its content type says, since `curl -d` calls it a form. */
export async function readJson(c: Exchange): Promise<object> {
  let body: unknown;
  try {
    body = parseExactJson(utf8.decode(await c.req.arrayBuffer()).trim() || "{}");
  } catch (error) {
    if (error instanceof Refusal) throw new Refusal("invalid", `In the body, ${error.message}.`);
    throw new Refusal("invalid", `The body is not valid JSON: ${messageOf(error)}`);
  }
  if (typeof body === "object" && body !== null && !Array.isArray(body)) return body;
  throw new Refusal("invalid", "The body must be a JSON object.");
}
