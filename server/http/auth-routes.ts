import { z } from "zod";
import type { App } from "../app.ts";
import { acceptInvite, readInvite } from "../auth/invites.ts";
import { spendSignInLink } from "../auth/links.ts";
import { nameSchema } from "../auth/members.ts";
import { passwordSchema } from "../auth/passwords.ts";
import { endSession, signInWithPassword, startSession } from "../auth/sessions.ts";
import { SignInLimit } from "../auth/sign-in-limit.ts";
import { parseInput } from "../parse-input.ts";
import { refuseCrossSiteWrite, sessionOf } from "./caller.ts";
import { clientAddress } from "./client-address.ts";
import { sendCookies } from "./cookies.ts";
import { json, readJson } from "./json.ts";
import type { Exchange, Route } from "./route.ts";

const signInSchema = z.object({
  name: z
    .string()
    .min(1)
    .max(100)
    .regex(/^\P{Cc}*$/u, "must be one line"),
  password: z.string().min(1),
});
const inviteSchema = z.object({ secret: z.string() });
const joinSchema = inviteSchema.extend({ name: nameSchema, password: passwordSchema });

async function readForm<Form>(c: Exchange, schema: z.ZodType<Form>): Promise<Form> {
  refuseCrossSiteWrite(c.env.incoming);
  return parseInput(schema, await readJson(c));
}

const addressOf = (c: Exchange, app: App) => clientAddress(app, c.env.incoming).address;

async function followLink(c: Exchange, app: App): Promise<Response> {
  // A browser that fetches ahead, or a checker of links, must not use the link up.
  if (c.env.incoming.method === "HEAD") return c.body(null, 204);
  if (c.req.header("sec-purpose")) return c.body(null, 503);
  const link = await spendSignInLink(app, c.req.param("secret") ?? "");
  if (!link) return c.redirect((await sessionOf(app, c.env)) ? "/" : "/sign-in?link=spent");
  sendCookies(
    app,
    c.env,
    await startSession(app, link.member, `with a ${link.kind} link, from ${addressOf(c, app)}`),
  );
  return c.redirect(link.kind === "reset" ? "/settings/account" : "/");
}

async function signIn(c: Exchange, app: App, limit: SignInLimit): Promise<Response> {
  const { name, password } = await readForm(c, signInSchema);
  const from = clientAddress(app, c.env.incoming);
  const cookies = await limit.attempt(name, from, () =>
    signInWithPassword(app, name, password, from.address),
  );
  sendCookies(app, c.env, cookies);
  return json({});
}

async function showInvite(c: Exchange, app: App): Promise<Response> {
  return json(await readInvite(app, (await readForm(c, inviteSchema)).secret));
}

async function join(c: Exchange, app: App): Promise<Response> {
  const { secret, name, password } = await readForm(c, joinSchema);
  const member = await acceptInvite(app, secret, name, password);
  sendCookies(app, c.env, await startSession(app, member, `with an invitation, from ${addressOf(c, app)}`));
  return json(member);
}

async function signOut(c: Exchange, app: App): Promise<Response> {
  refuseCrossSiteWrite(c.env.incoming);
  const session = await sessionOf(app, c.env);
  if (session) sendCookies(app, c.env, await endSession(app, session.user, c.req.raw.headers));
  return json({});
}

/** The ways into and out of a browser's sign-in. */
export function authRoutes(): Route[] {
  const limit = new SignInLimit();
  return [
    { method: "GET", path: "/api/auth/link/:secret", access: "open", handle: followLink },
    { method: "POST", path: "/api/auth/sign-in", access: "open", handle: (c, app) => signIn(c, app, limit) },
    { method: "POST", path: "/api/auth/invite", access: "open", handle: showInvite },
    { method: "POST", path: "/api/auth/join", access: "open", handle: join },
    { method: "POST", path: "/api/auth/sign-out", access: "open", handle: signOut },
  ];
}
