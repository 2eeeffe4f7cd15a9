import { prismaAdapter } from "better-auth/adapters/prisma";
import { createAuthEndpoint } from "better-auth/api";
import { setSessionCookie } from "better-auth/cookies";
import { betterAuth } from "better-auth/minimal";
import { username } from "better-auth/plugins/username";
import { z } from "zod";
import { Refusal } from "../errors.ts";
import type { Store } from "../store/store.ts";
import { usernameOf } from "./members.ts";
import { hashSecret, newSecret } from "./secrets.ts";

const DAY_SECONDS = 24 * 60 * 60;

/** Signs in a member who has proved who they are in another way: with a link or an invitation. */
const startSession = createAuthEndpoint(
  "/start-session",
  { method: "POST", body: z.object({ userId: z.string() }), metadata: { SERVER_ONLY: true } },
  async (ctx) => {
    const { internalAdapter } = ctx.context;
    const user = await internalAdapter.findUserById(ctx.body.userId);
    const session = user && (await internalAdapter.createSession(user.id));
    if (!user || !session) throw new Refusal("unauthorized", "This member has been removed.");
    await setSessionCookie(ctx, { session, user });
  },
);

/** Its HTTP handler is never mounted: the few routes in `http/auth-routes.ts` call its API, so there is no sign-up. */
export async function createAuth(store: Store) {
  const where = { key: "auth-secret" };
  const { value: secret } = await store.db.prisma.serverValue.upsert({
    where,
    create: { ...where, value: newSecret() },
    update: where,
  });
  return betterAuth({
    secret,
    // Only used for redirects and e-mails, of which there are none.
    baseURL: "http://localhost",
    database: prismaAdapter(store.db.prisma, {
      provider: store.db.dialect === "postgres" ? "postgresql" : "sqlite",
    }),
    telemetry: { enabled: false },
    logger: { level: "error", log: (_level, message, err) => store.logger.error({ err }, message) },
    user: { additionalFields: { role: { type: "string", input: false } } },
    session: { expiresIn: 30 * DAY_SECONDS, updateAge: DAY_SECONDS },
    advanced: {
      // Browsers share cookies between ports, so each server needs a name of its own.
      cookiePrefix: `needs-you-${hashSecret(secret).slice(0, 8)}`,
      // One server can be reached over both HTTP and HTTPS, so `Secure` is added per request.
      useSecureCookies: false,
      ipAddress: { disableIpTracking: true },
    },
    plugins: [
      username({
        minUsernameLength: 1,
        maxUsernameLength: 200,
        usernameValidator: () => true,
        usernameNormalization: usernameOf,
      }),
      { id: "links", endpoints: { startSession } },
    ],
  });
}
