import { configuredUrl } from "../auth/address.ts";
import { lastGoodSettings } from "../store/last-good-settings.ts";
import type { Store } from "../store/store.ts";

/** The origin that `preview_url` gives a flow run's preview, if it is set. */
export function configuredOrigin(store: Store, id: number | string): URL | null {
  const url = URL.parse(lastGoodSettings(store)?.preview_url?.replace("*", String(id)) ?? "");
  return url?.host === configuredUrl(store)?.host ? null : url;
}

/** Whether a Host header, or an origin's host, is one that `preview_url` describes. */
export function isPreviewHost(store: Store, host = ""): boolean {
  if (!lastGoodSettings(store)?.preview_url) return false;
  const ids = host.match(/\d+/g) ?? [];
  return ["0", ...ids].some((id) => configuredOrigin(store, id)?.host === host.toLowerCase());
}
