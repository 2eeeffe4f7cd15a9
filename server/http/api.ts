import type { HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import { compress } from "hono/compress";
import { withOutageExplained } from "../api/failure.ts";
import { appRouter } from "../api/router.ts";
import type { App } from "../app.ts";
import { requireRole } from "../auth/roles.ts";
import { Refusal } from "../errors.ts";
import { limitBody } from "./body-limit.ts";
import { contextOf } from "./caller.ts";
import { failureReply } from "./json.ts";
import type { Exchange, Route } from "./route.ts";
import { routes } from "./routes.ts";
import { answerTrpc } from "./trpc-route.ts";

async function answer(route: Route, app: App, c: Exchange, closing: AbortSignal): Promise<Response> {
  if (route.access === "open") {
    await limitBody(c.env.incoming);
    return route.handle(c, app);
  }
  const ctx = await contextOf(app, c, route.access);
  if (route.access !== "agent" && route.access !== "terminal") requireRole(ctx.user, route.access);
  await limitBody(c.env.incoming, route.body);
  // A hook's long poll must not hold up a server that is closing.
  const signal = route.access === "terminal" ? AbortSignal.any([ctx.signal, closing]) : ctx.signal;
  return route.handle(c, { ...ctx, signal });
}

/** Answers `/api/*`. `closing` ends the open subscriptions. */
export function createApi(app: App, closing: AbortSignal) {
  const api = new Hono<{ Bindings: HttpBindings }>({ strict: false });
  api.use(compress({ encoding: "gzip", threshold: 16 * 1024 }));
  api.all("/api/trpc/*", (c) => answerTrpc(appRouter, app, c, closing));
  for (const route of routes()) api.on(route.method, route.path, (c) => answer(route, app, c, closing));
  api.notFound(async (c) => {
    // Callers who are not signed in do not learn which routes exist.
    await contextOf(app, c);
    throw new Refusal(
      "not_found",
      `There is no ${c.req.method} ${c.req.path}. /api/openapi.json lists the routes.`,
    );
  });
  api.onError(async (error) => failureReply(app.logger, await withOutageExplained(app, error)));
  return api;
}
