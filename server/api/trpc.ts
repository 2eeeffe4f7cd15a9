import { initTRPC } from "@trpc/server";
import { TRPC_ERROR_CODES_BY_KEY } from "@trpc/server/rpc";
import { getStatusKeyFromCode } from "@trpc/server/unstable-core-do-not-import";
import type { OpenApiMeta } from "trpc-to-openapi";
import type { App } from "../app.ts";
import { type Member, type Role, requireRole } from "../auth/roles.ts";
import type { Token } from "../auth/tokens.ts";
import { Refusal } from "../errors.ts";
import { failureOf, withOutageExplained } from "./failure.ts";
import { guardFlowRun } from "./guard-flow-run.ts";

export type Context = {
  app: App;
  /** With a token, `role` is the lower of the token's and the member's. */
  user: Member;
  actor: Member & { kind: "person"; via: "page" | "api" };
  /** A request has either a token or a browser's sign-in. */
  token?: Token;
  sessionId?: string;
  headers: Headers;
  /** Aborts when the client goes away; for a subscription, also when its access ends or the server closes. */
  signal: AbortSignal;
};

/** `role` is for the OpenAPI document. */
export type Meta = OpenApiMeta & { role?: Role };

const t = initTRPC
  .context<Context>()
  .meta<Meta>()
  .create({
    sse: { ping: { enabled: true, intervalMs: 10_000 } },
    errorFormatter({ error, shape }) {
      const { code, status, message } = failureOf(error);
      const key = getStatusKeyFromCode(status);
      return {
        message,
        code: TRPC_ERROR_CODES_BY_KEY[key],
        data: {
          code: key,
          httpStatus: status,
          path: shape.data.path,
          refusal: code === "internal" ? null : code,
        },
      };
    },
  });

const procedure = t.procedure
  .use(async ({ ctx, next }) => {
    const result = await next();
    if (!result.ok) throw await withOutageExplained(ctx.app, result.error);
    return result;
  })
  .use(async ({ ctx, path, getRawInput, next }) => {
    await guardFlowRun(ctx.app, ctx.user.id, path, await getRawInput());
    return next();
  });

function procedureFor(role: Role) {
  return procedure.meta({ role }).use(({ ctx, next }) => {
    requireRole(ctx.user, role);
    return next();
  });
}

type Method = NonNullable<OpenApiMeta["openapi"]>["method"];

/** The meta that makes a procedure a REST route too, below `/api`. */
export function rest(method: Method, path: `/${string}`, summary: string | undefined): OpenApiMeta {
  return { openapi: { method, path, summary } };
}

export const router = t.router;
export const viewerProcedure = procedure;
export const memberProcedure = procedureFor("member");
export const adminProcedure = procedureFor("admin");

/** For what makes a member's own credentials: a token must not be traded for a stronger or longer-lived one. */
export const browserProcedure = procedure.use(({ ctx, next }) => {
  if (!ctx.sessionId) throw new Refusal("forbidden", "A token cannot do this. Sign in with a browser.");
  return next({ ctx: { sessionId: ctx.sessionId } });
});
