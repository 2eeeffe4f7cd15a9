import type { AnyTRPCRouter } from "@trpc/server";
import { restRoutes } from "../api/rest.ts";
import type { Context } from "../api/trpc.ts";
import { json, readJson } from "./json.ts";
import type { Exchange, Route } from "./route.ts";

/** The REST routes. Each procedure checks its own role. */
export function procedureRoutes(router: AnyTRPCRouter): Route[] {
  return restRoutes(router).map(({ method, path, call }) => ({
    method,
    path,
    access: path.startsWith("/api/terminal/") ? "terminal" : "viewer",
    async handle(c: Exchange, ctx: Context) {
      // Both are read, since a field that was passed over would leave its default to act.
      const body = method === "GET" ? {} : await readJson(c);
      const query = new URL(c.req.url).searchParams;
      return json((await call(ctx, { params: c.req.param(), query, body })) ?? {});
    },
  }));
}
