import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import proxyAddress from "proxy-addr";
import { lastGoodSettings } from "../store/last-good-settings.ts";
import type { Store } from "../store/store.ts";

/** `isProxy`: a trusted proxy named no client, so the address stands for everyone behind it. */
export type ClientAddress = { address: string; isProxy: boolean };

/** `X-Forwarded-For` counts only as far as trusted proxies wrote it. With `public_url`, one on this machine is trusted. */
export function clientAddress(store: Store, request: IncomingMessage): ClientAddress {
  const { trusted_proxies, public_url } = lastGoodSettings(store) ?? {};
  const isTrusted = proxyAddress.compile(trusted_proxies ?? (public_url ? "loopback" : []));
  const address = proxyAddress(request, isTrusted);
  // Behind a proxy that passes the header on unchanged, it is any text of the client's.
  if (!isIP(address)) return { address: "an unknown address", isProxy: false };
  return { address, isProxy: isTrusted(address, 0) };
}
