import type { IncomingMessage } from "node:http";
import { Refusal } from "../errors.ts";
import { formatLimit } from "../limits.ts";

export type BodyLimit = { what: string; limit: number };

const usual: BodyLimit = { what: "A request's body", limit: 1024 * 1024 };

/** Hono's own limit copies the request, which works only when its adapter replaces the global `Request`. */
export async function limitBody(request: IncomingMessage, { what, limit } = usual): Promise<void> {
  function checkSize(bytes: number): void {
    if (bytes > limit) throw new Refusal("too_large", `${what} can be at most ${formatLimit(limit)}.`);
  }
  if (!request.headers["transfer-encoding"]) return checkSize(Number(request.headers["content-length"] ?? 0));
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length;
    checkSize(bytes);
    chunks.push(chunk);
  }
  // Where the adapter looks for a body that has already been read.
  Object.assign(request, { rawBody: Buffer.concat(chunks) });
}
