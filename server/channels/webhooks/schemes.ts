import { createHmac, randomBytes } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { isSameSecret, newSecret } from "../../auth/secrets.ts";

export type Call = { headers: Headers; body: Buffer };

type Scheme = {
  newSecret(): string;
  /** Whether a secret that the sender chose can be used. */
  accepts(secret: string): boolean;
  verifies(call: Call, secret: string): boolean;
  /** What is the same in each delivery of one event, and cannot be changed without the secret. */
  identity(call: Call, payload: string): string | null;
};

function succeeds(work: () => unknown): boolean {
  try {
    work();
    return true;
  } catch {
    return false;
  }
}

/** The ways in which a caller proves that it has a webhook's secret. */
export const schemes = {
  github: {
    newSecret,
    accepts: () => true,
    verifies: ({ headers, body }, secret) =>
      isSameSecret(
        headers.get("x-hub-signature-256") ?? "",
        `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
      ),
    // The delivery's id is not signed, so a captured body could come again under a new one.
    identity: (_call, payload) => payload,
  },
  standard: {
    newSecret: () => `whsec_${randomBytes(32).toString("base64")}`,
    accepts: (secret) => succeeds(() => new Webhook(secret)),
    verifies: ({ headers, body }, secret) =>
      succeeds(() => new Webhook(secret).verify(body, Object.fromEntries(headers), { jsonParse: false })),
    identity: ({ headers }) => headers.get("webhook-id"),
  },
  bearer: {
    newSecret,
    accepts: () => true,
    verifies: ({ headers }, secret) =>
      isSameSecret(/^Bearer +(.*)$/i.exec(headers.get("authorization") ?? "")?.[1] ?? "", secret),
    identity: ({ headers }) => headers.get("idempotency-key") || null,
  },
} satisfies Record<string, Scheme>;

export type SchemeName = keyof typeof schemes;
export const schemeNames = Object.keys(schemes) as [SchemeName, ...SchemeName[]];
