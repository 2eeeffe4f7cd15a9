import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { createProxyServer } from "http-proxy-3";
import { OWN_COOKIE } from "./cookies.ts";
import type { DevServer } from "./dev-server.ts";

const proxy = createProxyServer({ cookieDomainRewrite: "" })
  .on("proxyRes", cleanReply)
  .on("proxyReqWs", (request) =>
    request.prependListener("upgrade", cleanReply).prependListener("response", cleanReply),
  );

/** It shares a host name or a domain with the board, so it must not set or clear the board's cookies. */
function cleanReply({ headers }: IncomingMessage): void {
  const cookies = headers["set-cookie"]?.filter((cookie) => !OWN_COOKIE.test(cookie));
  if (cookies) headers["set-cookie"] = cookies;
  delete headers["clear-site-data"];
  delete headers["strict-transport-security"];
  if (headers.location) headers.location = headers.location.replace(/^http:\/\/localhost:\d+\/+/, "/");
}

/** Passes on a request, or with a `head` a WebSocket, without anything that signs a person in. */
export function forward(
  server: DevServer,
  request: IncomingMessage,
  reply: ServerResponse | Duplex,
  head?: Buffer,
) {
  const { headers } = request;
  // Cookies ignore ports, so the browser may have sent the board's.
  const cookies = headers.cookie?.split(/;\s*/).filter((cookie) => !OWN_COOKIE.test(cookie));
  if (cookies?.length) headers.cookie = cookies.join("; ");
  else delete headers.cookie;
  // A password for a proxy in front, which also guards the board.
  if (/^Basic /i.test(headers.authorization ?? "")) delete headers.authorization;
  // Dev servers answer only to the names of their own machine.
  const target = `http://localhost:${server.port}`;
  headers.host = `localhost:${server.port}`;
  delete headers["x-forwarded-host"];
  if (headers.origin) headers.origin = target;
  const options = { target, agent: server.agent };
  if (head) proxy.ws(request, reply, head, options, () => reply.destroy());
  else
    proxy.web(request, reply as ServerResponse, options, () => {
      if ((reply as ServerResponse).headersSent) reply.destroy();
      else (reply as ServerResponse).writeHead(502).end("The preview did not answer. Reload to try again.");
    });
}
