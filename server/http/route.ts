import type { HttpBindings } from "@hono/node-server";
import type { Context as HonoContext } from "hono";
import type { RouteDocs } from "../api/openapi.ts";
import type { Context } from "../api/trpc.ts";
import type { App } from "../app.ts";
import type { TokenRole } from "../auth/roles.ts";
import type { BodyLimit } from "./body-limit.ts";

/** One request and its reply. */
export type Exchange = HonoContext<{ Bindings: HttpBindings }>;

type Reply = Response | Promise<Response>;

/** A route under `/api`. Its body is limited in size, and a `Refusal` that it throws becomes the reply. */
export type Route = {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE" | "ALL";
  path: string;
  body?: BodyLimit;
  /** Puts it in the OpenAPI document. A procedure's route is there already. */
  docs?: RouteDocs;
} & (
  | {
      /** Anyone can call it, so it checks a secret of its own. */
      access: "open";
      handle(c: Exchange, app: App): Reply;
    }
  | {
      /** The least role that may call it. `agent` and `terminal` admit every role, and those tokens too. */
      access: TokenRole;
      handle(c: Exchange, ctx: Context): Reply;
    }
);
