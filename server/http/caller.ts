import type { IncomingMessage } from "node:http";
import type { HttpBindings } from "@hono/node-server";
import type { Context } from "../api/trpc.ts";
import type { App } from "../app.ts";
import type { TokenRole } from "../auth/roles.ts";
import { readSession } from "../auth/sessions.ts";
import { checkToken } from "../auth/tokens.ts";
import { Refusal } from "../errors.ts";
import type { Store } from "../store/store.ts";
import { sendCookies } from "./cookies.ts";
import type { Exchange } from "./route.ts";

type Caller = Pick<Context, "user" | "token" | "sessionId">;

/** A second guard behind the Origin check: a page elsewhere cannot send JSON or a file's bytes without asking first. */
export function refuseCrossSiteWrite({ method, headers }: IncomingMessage): void {
  if (method === "GET" || method === "HEAD") return;
  const site = headers["sec-fetch-site"] ?? "same-origin";
  const couldBeForm =
    method === "POST" && !/^(application\/(json|octet-stream)|image\/)/.test(headers["content-type"] ?? "");
  if (site === "same-origin" && !couldBeForm) return;
  throw new Refusal(
    "forbidden",
    "Without a token, a change must be sent as JSON from this server's own pages.",
  );
}

/** The browser's sign-in, if it has one. Using it extends it, while the reply can still carry a cookie. */
export async function sessionOf(store: Store, http: HttpBindings): Promise<Caller | null> {
  const { cookie } = http.incoming.headers;
  const session = cookie ? await readSession(store, cookie, { extend: !http.outgoing.headersSent }) : null;
  if (session && !http.outgoing.headersSent) sendCookies(store, http, session.cookies);
  return session;
}

export async function callerOf(store: Store, http: HttpBindings): Promise<Caller> {
  // Any other scheme belongs to a proxy in front, such as one that asks for a password of its own.
  const token = /^Bearer +(.*)$/i.exec(http.incoming.headers.authorization ?? "")?.[1];
  if (token !== undefined) return checkToken(store, token);
  const session = await sessionOf(store, http);
  if (!session) {
    throw new Refusal(
      "unauthorized",
      "Sign in, or send `Authorization: Bearer TOKEN`. `needs-you token create` prints a token.",
    );
  }
  refuseCrossSiteWrite(http.incoming);
  return session;
}

/** The tokens that work only on the routes which name them. */
const narrowTokens: Partial<Record<TokenRole, string>> = {
  agent: "An agent token works only for POST /api/mcp.",
  terminal: "A terminal token works only for the routes under /api/terminal.",
};

export async function contextOf(app: App, c: Exchange, access?: TokenRole): Promise<Context> {
  const { user, token, sessionId } = await callerOf(app, c.env);
  const refusal = token && token.role !== access && narrowTokens[token.role];
  if (refusal) throw new Refusal("forbidden", refusal);
  const { headers, signal } = c.req.raw;
  const actor = { kind: "person", ...user, via: sessionId ? "page" : "api" } as const;
  return { app, user, actor, token, sessionId, headers, signal };
}
