import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import type { App } from "../app.ts";
import { rememberAddress } from "../auth/address.ts";
import { ensureOwner } from "../auth/members.ts";
import { messageOf, Refusal } from "../errors.ts";
import { isPreviewHost } from "../previews/preview-address.ts";
import { createApi } from "./api.ts";
import { sessionOf } from "./caller.ts";
import { failureReply } from "./json.ts";
import { refuseForeign, urlHostname } from "./own-address.ts";
import type { Pages } from "./pages.ts";
import { securityHeaders } from "./security-headers.ts";

type Options = { host: string; port: number; pages?: Pages };

/** The ways in, Next's assets and the `.txt` parts of pages, icons, and files at the top such as the service worker. */
const openPage = /^\/(sign-in$|join$|_next\/|.*\.txt$|icons\/|[^/]+\.\w+$)/;

/** How long replies under way get to finish when the server closes. */
const CLOSE_GRACE_MS = 2000;

/** False during a database outage: a page holds no data, and shows the outage itself. */
async function isSignedOut(app: App, http: HttpBindings): Promise<boolean> {
  return (await sessionOf(app, http).catch(() => "unknown")) === null;
}

function createHandler(app: App, { host, pages }: Options, closing: AbortSignal) {
  // The rest of the process calls `fetch`, and needs the real `Request` and `Response`.
  const api = getRequestListener(createApi(app, closing).fetch, { overrideGlobalObjects: false });

  return async (incoming: IncomingMessage, outgoing: ServerResponse) => {
    if (isPreviewHost(app, incoming.headers.host)) return app.previews.answer(incoming, outgoing);
    outgoing.setHeaders(securityHeaders);
    try {
      refuseForeign(app, host, incoming);
      const url = incoming.url?.startsWith("/") ? URL.parse(`http://server${incoming.url}`) : null;
      if (!url) throw new Refusal("invalid", "The request's path must start with a slash.");
      if (/^\/api(\/|$)/.test(url.pathname)) {
        return await api(incoming, outgoing.setHeader("Cache-Control", "no-store"));
      }
      if (!openPage.test(url.pathname) && (await isSignedOut(app, { incoming, outgoing }))) {
        url.searchParams.delete("_rsc");
        const next = url.pathname + url.search;
        const location = next === "/" ? "/sign-in" : `/sign-in?${new URLSearchParams({ next })}`;
        return outgoing.writeHead(302, { Location: location, "Cache-Control": "no-store" }).end();
      }
      if (!pages) throw new Refusal("not_found", "This server has no pages, only /api.");
      await pages(incoming, outgoing);
    } catch (error) {
      const reply = failureReply(app.logger, error);
      const text = await reply.text();
      if (outgoing.headersSent) outgoing.destroy();
      else outgoing.setHeaders(reply.headers).writeHead(reply.status).end(text);
    }
  };
}

export async function listen(app: App, options: Options): Promise<{ url: string; close(): Promise<void> }> {
  const { host, port } = options;
  await ensureOwner(app);
  const closing = new AbortController();
  // Longer than proxies and clients keep an idle connection, so that they never write to one that is closing.
  const server = createServer(
    { keepAliveTimeout: 75_000, shouldUpgradeCallback: ({ headers }) => isPreviewHost(app, headers.host) },
    createHandler(app, options, closing.signal),
  ).on("upgrade", app.previews.answer);
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    const advice = "Choose another with --port or --host.";
    throw new Refusal(
      "unavailable",
      `Cannot listen on ${host}, port ${port} (${messageOf(error)}). ${advice}`,
    );
  }

  app.previews.address = { host, port: (server.address() as AddressInfo).port };
  const everywhere = host === "0.0.0.0" || host === "::";
  const url = `http://${everywhere ? "127.0.0.1" : urlHostname(host)}:${app.previews.address.port}`;
  await rememberAddress(app, url);

  async function close() {
    closing.abort();
    // Their WebSockets would keep the server open.
    await app.previews.close();
    const idle = setInterval(() => server.closeIdleConnections(), 20);
    const overdue = setTimeout(() => server.closeAllConnections(), CLOSE_GRACE_MS);
    await new Promise((resolve) => server.close(resolve));
    clearInterval(idle);
    clearTimeout(overdue);
  }
  return { url, close };
}
