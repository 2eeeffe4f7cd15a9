import type { AnyTRPCRouter } from "@trpc/server";
import { fetchRequestHandler } from "@trpc/server/adapters/fetch";
import { failureOf, withOutageExplained } from "../api/failure.ts";
import type { App } from "../app.ts";
import { accessChanges } from "../auth/access-changes.ts";
import type { Member } from "../auth/roles.ts";
import { limitBody } from "./body-limit.ts";
import { callerOf, contextOf } from "./caller.ts";
import type { Exchange } from "./route.ts";

/** For what this process is not told of: an expiry, or a change made by another process. */
const RECHECK_MS = 5000;

/** Ends a stream once its caller is no longer who they were. A client that may go on simply reconnects. */
function watchAccess(app: App, c: Exchange, user: Member, end: AbortController): void {
  if (end.signal.aborted) return;
  async function check(memberId = user.id) {
    if (memberId !== user.id) return;
    const caller = await callerOf(app, c.env).catch(() => null);
    if (caller?.user.role !== user.role) end.abort();
  }
  const timer = setInterval(check, RECHECK_MS);
  accessChanges.on("changed", check);
  end.signal.addEventListener("abort", () => {
    clearInterval(timer);
    accessChanges.off("changed", check);
  });
}

/** Closes the reply itself, so that it ends even if the procedure ignores its signal. */
function endingOn(signal: AbortSignal): TransformStream {
  return new TransformStream({
    start(controller) {
      if (signal.aborted) controller.terminate();
      else signal.addEventListener("abort", () => controller.terminate());
    },
  });
}

/** With a Content-Length, a small reply skips compression, which takes several turns of a busy event loop. */
async function withLength(reply: Response): Promise<Response> {
  const body = await reply.arrayBuffer();
  reply.headers.set("content-length", String(body.byteLength));
  return new Response(body, reply);
}

export async function answerTrpc(router: AnyTRPCRouter, app: App, c: Exchange, closing: AbortSignal) {
  const end = new AbortController();
  c.env.outgoing.once("close", () => end.abort());
  const signal = AbortSignal.any([end.signal, closing]);

  // A refusal is handed to tRPC, so that its clients get it in the shape that they can read.
  const admission = contextOf(app, c).then(
    async (ctx) => {
      await limitBody(c.env.incoming);
      return { ...ctx, signal };
    },
    async (error) => {
      throw await withOutageExplained(app, error);
    },
  );
  const ctx = await admission.catch(() => null);
  const { url, method, headers } = c.req.raw;
  const body = method !== "POST" ? null : ctx ? await c.req.arrayBuffer() : "{}";

  const reply = await fetchRequestHandler({
    endpoint: "/api/trpc",
    router,
    req: new Request(url, { method, headers, body, signal }),
    createContext: () => admission,
    onError({ error, path }) {
      if (failureOf(error).code === "internal")
        app.logger.error({ err: error.cause ?? error, path }, "A request failed");
    },
  });
  // tRPC checks the path and the body before the caller, but an authentication error must come first.
  if (reply.status === 400 || reply.status === 404) await admission;
  if (reply.headers.get("content-type") === "application/json" && !reply.headers.has("transfer-encoding"))
    return withLength(reply);
  if (!ctx || !reply.body || reply.headers.get("content-type") !== "text/event-stream") return reply;
  watchAccess(app, c, ctx.user, end);
  return new Response(reply.body.pipeThrough(endingOn(signal)), reply);
}
