import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { formatHost, type Host, isLoopback, parseHost } from "../../settings/hosts.ts";
import type { Boundary } from "../boundary.ts";
import type { Route } from "./bridge.ts";

/** Above the ports that Linux hands out, and unlikely to be one that a project serves on. */
const PROXY_PORT = 61_080;

export type Network = {
  /** Each leads to a unix socket, which is named relative to the sockets' folder. */
  routes: Route[];
  /** The loopback ports that a process may connect to, the proxy's included. */
  ports: number[];
  variables: Record<string, string>;
  close(): void;
};

/**
 * The server's side of a sandbox's network: its proxy, and the loopback ports that were granted. With a folder for
 * `sockets` they are served there, for a sandbox that has its own loopback. Otherwise the proxy takes a real port.
 */
export async function openNetwork(boundary: Boundary, sockets?: string): Promise<Network> {
  if (boundary.hosts.length === 0) return { routes: [], ports: [], variables: {}, close() {} };
  const grants = boundary.hosts.flatMap((host) => parseHost(host) ?? []);
  const local = grants.flatMap(({ name, port }) => (port && isLoopback(name) ? [{ name, port }] : []));
  const servers: Server[] = [];
  const open = new Set<Socket>();
  async function listen(name: string, serve: (socket: Socket) => void): Promise<Server> {
    const server = createServer({ allowHalfOpen: true }, (socket) => {
      open.add(socket.on("error", () => socket.destroy()).on("close", () => open.delete(socket)));
      serve(socket);
    });
    servers.push(server);
    await once(sockets ? server.listen(join(sockets, name)) : server.listen(0, "127.0.0.1"), "listening");
    return server;
  }

  // Most commands connect to nothing, so the proxy is made at the first connection.
  let proxy: Promise<(socket: Socket) => void> | undefined;
  const proxyServer = await listen("proxy", (socket) => {
    proxy ??= import("./proxy.ts").then(({ createProxy }) => createProxy(grants, boundary));
    proxy.then((serve) => serve(socket)).catch(() => socket.destroy());
  });
  const port = sockets ? PROXY_PORT : (proxyServer.address() as AddressInfo).port;
  const routes: Route[] = [{ from: { name: "127.0.0.1", port }, to: "proxy" }];
  for (const from of sockets ? distinct(local) : []) {
    const to = String(routes.length);
    routes.push({ from, to });
    await listen(to, (socket) => {
      boundary.onConnect?.(from, socket);
      forward(socket, from);
    });
  }
  return {
    routes,
    ports: [port, ...local.map((each) => each.port)],
    variables: proxyVariables(port),
    close() {
      for (const server of servers) server.close();
      for (const socket of open) socket.destroy();
    },
  };
}

/** `localhost` listens on both of the other loopback names. */
function distinct(hosts: Required<Host>[]): Required<Host>[] {
  const byName = new Map(hosts.map((host) => [formatHost(host), host]));
  const isCovered = ({ name, port }: Host) =>
    /^(127\.0\.0\.1|::1)$/.test(name) && byName.has(`localhost:${port}`);
  return [...byName.values()].filter((host) => !isCovered(host));
}

function forward(socket: Socket, { name, port }: Required<Host>): void {
  const target = connect({ host: name, port, allowHalfOpen: true, noDelay: true });
  target.on("error", () => socket.destroy());
  socket.on("close", () => target.destroySoon());
  socket.pipe(target).pipe(socket);
}

function proxyVariables(port: number): Record<string, string> {
  const address = `http://127.0.0.1:${port}`;
  const direct = "localhost,127.0.0.1,::1,0.0.0.0";
  const usual = { http_proxy: address, https_proxy: address, all_proxy: address, no_proxy: direct };
  // The JVM reads no proxy variable, and announces JAVA_TOOL_OPTIONS on every start.
  const java = ["http", "https"].map(
    (scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`,
  );
  const forJava = (name: string, ...more: string[]) =>
    [process.env[name] ?? "", ...java, ...more].join(" ").trim();
  return {
    ...usual,
    ...Object.fromEntries(Object.entries(usual).map(([name, value]) => [name.toUpperCase(), value])),
    NODE_USE_ENV_PROXY: "1",
    YARN_HTTP_PROXY: address,
    YARN_HTTPS_PROXY: address,
    MAVEN_OPTS: forJava("MAVEN_OPTS", "-Daether.connector.http.useSystemProperties=true"),
    GRADLE_OPTS: forJava("GRADLE_OPTS"),
  };
}
