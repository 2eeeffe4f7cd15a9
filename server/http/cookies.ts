import type { HttpBindings } from "@hono/node-server";
import { configuredUrl } from "../auth/address.ts";
import type { Store } from "../store/store.ts";

/** HTTPS ends at a proxy, so it shows only in headers. Forging them gets a client nothing but a stricter cookie. */
function isHttps(store: Store, { headers }: HttpBindings["incoming"]): boolean {
  if (String(headers["x-forwarded-proto"]).startsWith("https") || headers.origin?.startsWith("https:"))
    return true;
  const configured = configuredUrl(store);
  return configured?.protocol === "https:" && configured.host === headers.host;
}

export function sendCookies(store: Store, { incoming, outgoing }: HttpBindings, cookies: string[]): void {
  for (const cookie of cookies) {
    outgoing.appendHeader("Set-Cookie", isHttps(store, incoming) ? `${cookie}; Secure` : cookie);
  }
}
