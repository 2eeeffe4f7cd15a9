import type { AnyTRPCRouter } from "@trpc/server";
import { restRoutes } from "../api/rest.ts";
import { json, readJson } from "./json.ts";
import type { Route } from "./route.ts";

/** The REST routes. Each procedure checks its own role. */
export function procedureRoutes(router: AnyTRPCRouter): Route[] {
  return restRoutes(router).map(({ method, path, call }) => ({
    method,
    path,
    access: "viewer",
    async handle(c, ctx) {
      const takesBody = method !== "GET" && method !== "DELETE";
      const body = takesBody ? await readJson(c) : {};
      const query = takesBody ? [] : new URL(c.req.url).searchParams;
      return json((await call(ctx, { params: c.req.param(), query, body })) ?? {});
    },
  }));
}
