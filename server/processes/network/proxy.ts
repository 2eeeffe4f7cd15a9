import type { lookup as Lookup, LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import type { LookupFunction, Socket } from "node:net";
import { type PrepareRequestFunctionOpts, RequestError, Server } from "proxy-chain";
import { getProxyForUrl } from "proxy-from-env";
import { formatHost, type Host, isLoopback, parseHost } from "../../settings/hosts.ts";
import type { Boundary } from "../boundary.ts";
import { grantFor, isGranted, mayResolveTo } from "./host-rules.ts";

/** One sandbox's HTTP proxy. Returns the function that serves a connection. */
export function createProxy(grants: Host[], { onRefused, onConnect }: Boundary): (socket: Socket) => void {
  function refuse(target: Host): never {
    const host = grantFor(target);
    onRefused?.(host);
    throw reply(`The sandbox refused the connection to ${host}. A person can allow it.\n`, 403);
  }

  async function prepareRequestFunction({ hostname, port, isHttp, request }: PrepareRequestFunctionOpts) {
    const target = parseHost(`${hostname}:${port}`);
    if (!target || target.name.startsWith("*")) throw reply("That is not a host name.\n", 400);
    if (!isGranted(grants, target)) refuse(target);
    onConnect?.(target, request.socket);
    const address = `${isHttp ? "http" : "https"}://${formatHost(target)}`;
    const upstreamProxyUrl = !isLoopback(target.name) && getProxyForUrl(address);
    if (upstreamProxyUrl) return { upstreamProxyUrl };
    const found = await lookup(target.name, { all: true, order: "ipv4first" }).catch(() => []);
    if (!found[0]) throw reply(`The name ${target.name} could not be resolved.\n`, 502);
    const allowed = found.filter(({ address }) => mayResolveTo(grants, target, address));
    if (!allowed[0]) refuse({ name: found[0].address, port });
    return { dnsLookup: resolvedTo(allowed[0], allowed) as typeof Lookup };
  }

  const proxy = new Server({ prepareRequestFunction });
  // The library drops a socket that has no address, as a unix socket does.
  return (socket) =>
    proxy.server.emit("connection", Object.defineProperty(socket, "remoteAddress", { value: "sandbox" }));
}

/** The library knows its error by name, and takes that from the class, which a bundler may rename. */
function reply(text: string, status: number): Error {
  return Object.assign(new RequestError(text, status), { name: "RequestError" });
}

/** The connection goes to the addresses that were checked, since a second lookup could return others. */
function resolvedTo(first: LookupAddress, all: LookupAddress[]): LookupFunction {
  return (_name, options, done) => (options.all ? done(null, all) : done(null, first.address, first.family));
}
