import { configuredUrl, isLoopback, publicUrl } from "../auth/address.ts";
import type { Context } from "./trpc.ts";

/** The address for a link that another device will open: the best that is known to reach this server. */
export function linkBase({ app, headers }: Context): string {
  const known = publicUrl(app);
  if (configuredUrl(app)) return known;
  // The Origin header has passed the check for foreign origins.
  const used = URL.parse(headers.get("origin") ?? "");
  return used && !isLoopback(used.hostname) ? used.origin : known;
}
