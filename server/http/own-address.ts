import type { IncomingMessage } from "node:http";
import { isIPv6 } from "node:net";
import { hostname, networkInterfaces } from "node:os";
import { configuredUrl, isLoopback } from "../auth/address.ts";
import { Refusal } from "../errors.ts";
import { isPreviewHost } from "../previews/preview-address.ts";
import type { Store } from "../store/store.ts";

/** A name or address as a URL spells it. */
export function urlHostname(host: string): string {
  return isIPv6(host) ? (URL.parse(`http://[${host}]`)?.hostname ?? host) : host.toLowerCase();
}

/** Read each time, since a laptop's addresses change while the server runs. */
function machineNames(): string[] {
  const [short] = hostname().split(".");
  const addresses = Object.values(networkInterfaces()).flatMap((list) => list ?? []);
  return [hostname(), `${short}`, `${short}.local`, ...addresses.map(({ address }) => address)].map(
    urlHostname,
  );
}

function foreign(what: string): Refusal {
  return new Refusal(
    "forbidden",
    `Needs You does not answer ${what}. If people reach it at that address, set public_url to it in config.yaml.`,
  );
}

/**
 * A foreign Host is how a page elsewhere reaches a local server, by pointing its own name here.
 * A foreign Origin is such a page calling directly; another port of this machine counts as one.
 */
export function refuseForeign(store: Store, listenHost: string, request: IncomingMessage): void {
  const listening = urlHostname(listenHost);
  const isOwnName = (name: string) =>
    isLoopback(name) || name === listening || (!isLoopback(listening) && machineNames().includes(name));

  const { host = "", origin } = request.headers;
  const name = URL.parse(`http://${host}`)?.hostname;
  if (!name || !(isOwnName(name) || name === configuredUrl(store)?.hostname))
    throw foreign(`to the name ${host}`);

  if (origin === undefined) return;
  const from = URL.parse(origin);
  const isOwnOrigin =
    from &&
    !isPreviewHost(store, from.host) &&
    (from.host === host.toLowerCase() ||
      (isOwnName(from.hostname) && Number(from.port) === request.socket.localPort) ||
      from.origin === configuredUrl(store)?.origin);
  if (!isOwnOrigin) throw foreign(`pages from ${origin}`);
}
