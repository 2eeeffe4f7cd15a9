import {
  createMcpHandler,
  isLegacyRequest,
  McpServer,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import manifest from "../../../package.json" with { type: "json" };
import type { Context } from "../trpc.ts";
import { addTools } from "./tools.ts";

function serverFor(ctx: Context): McpServer {
  const capabilities = { tools: { listChanged: false } };
  const server = new McpServer({ name: "needs-you", version: manifest.version }, { capabilities });
  addTools(server, ctx);
  return server;
}

/** Revisions before 2026-07-28. The SDK's own fallback would reply with an event stream in place of JSON. */
async function answerLegacy(request: Request, server: McpServer): Promise<Response> {
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  try {
    return await transport.handleRequest(request);
  } finally {
    await server.close();
  }
}

/** Stateless: each request gets a server of its own, which acts as that request's caller. */
export async function answerMcp(request: Request, ctx: Context): Promise<Response> {
  // This is how the protocol says that there is no stream to open, and no session to end.
  if (request.method !== "POST") return new Response(null, { status: 405, headers: { Allow: "POST" } });
  if (await isLegacyRequest(request)) return answerLegacy(request, serverFor(ctx));
  // The tools never change, so there is nothing to subscribe to.
  return createMcpHandler(() => serverFor(ctx), { legacy: "reject", maxSubscriptions: 0 }).fetch(request);
}
