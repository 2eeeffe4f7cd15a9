import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { type ServiceName, standIns } from "./chat-services.ts";

/** Chat user ids. The last is linked to nobody. */
export const users = { owner: "101", ada: "102", vic: "103", stranger: "104" };

/** A group on a loopback stand-in for the service. For vitest and Playwright alike. */
export async function startGroup(service: ServiceName) {
  const standIn = standIns[service];
  const messages: { text: string; buttons: { label: string; value: string }[] }[] = [];
  const calls = [];
  /** Replies that the next calls get in place of their own. */
  const setbacks = [];
  const server = createServer(async (request, response) => {
    const call = { path: request.url, headers: request.headers, body: await json(request), at: Date.now() };
    calls.push(call);
    const { status, headers, body, shown, edits } =
      setbacks.shift() ?? standIn.answer(call, messages.length + 1);
    if (shown) messages[(edits ?? messages.length + 1) - 1] = shown;
    response.writeHead(status, headers).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const api_url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  let lastId = 0;

  return {
    messages,
    calls,
    setbacks,
    limited: standIn.limited,
    config: {
      ...standIn.config,
      api_url,
      members: { [users.owner]: "owner", [users.ada]: "Ada", [users.vic]: "Vic" },
    },
    message: (text: string, more = {}) => standIn.message({ id: ++lastId, user: users.owner, text, ...more }),
    tap: (value: string, user = users.owner) => standIn.tap({ id: ++lastId, user, value }),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

export async function callBack(url: string, { path, headers, body }) {
  const reply = await fetch(`${url}/api/chat/${path}`, {
    method: "POST",
    headers: { ...headers, connection: "close" },
    body,
  });
  return { status: reply.status, body: await reply.text() };
}
