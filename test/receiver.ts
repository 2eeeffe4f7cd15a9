import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

export type Call = { path: string; headers: IncomingHttpHeaders; body: Buffer; at: number };
type Reply = { status: number; headers?: Record<string, string> } | "hang";

/** Stands in, on loopback, for a service that the outbox posts to. Set `reply` to change how it answers. */
export async function startReceiver() {
  const server = createServer(async (request, response) => {
    const call = {
      path: request.url ?? "",
      headers: request.headers,
      body: await buffer(request),
      at: Date.now(),
    };
    receiver.calls.push(call);
    const reply = receiver.reply(call);
    if (reply !== "hang") response.writeHead(reply.status, reply.headers).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const receiver = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    calls: [] as Call[],
    reply: (_call: Call): Reply => ({ status: 201 }),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
  return receiver;
}
