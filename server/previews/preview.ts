import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { DevServer, type Launch } from "./dev-server.ts";
import type { Visitor } from "./preview-passes.ts";

/** A request, or with a `head` one for a WebSocket. */
export type Answer = (request: IncomingMessage, reply: ServerResponse | Duplex, head?: Buffer) => void;

/** One workspace's preview, from its start until it is stopped or has been idle for too long. */
export class Preview {
  server: DevServer;
  /** The requests and WebSockets that are open. */
  readonly visits = new Map<ServerResponse | Duplex, Visitor>();
  readonly idle: NodeJS.Timeout;
  closed = false;
  #listening: Promise<Server> | undefined;

  constructor(launch: Launch, idleMs: number, onIdle: () => void) {
    this.server = new DevServer(launch);
    this.idle = setTimeout(onIdle, idleMs).unref();
  }

  /** Listens on a port of its own, which makes it another origin than the board and other previews. */
  async port(host: string, answer: Answer): Promise<number> {
    this.#listening ??= (async () => {
      const listener = createServer(answer).on("upgrade", answer);
      await once(listener.listen(0, host), "listening");
      return listener;
    })();
    return ((await this.#listening).address() as AddressInfo).port;
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.idle);
    for (const visit of this.visits.keys()) visit.destroy();
    const listener = await this.#listening?.catch(() => undefined);
    listener?.close().closeAllConnections();
    await this.server.stop();
  }
}
