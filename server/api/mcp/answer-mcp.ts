import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import manifest from "../../../package.json" with { type: "json" };
import type { Context } from "../trpc.ts";
import { addTools } from "./tools.ts";

/** Stateless: each request gets a server of its own, which acts as that request's caller. */
export async function answerMcp(request: Request, ctx: Context): Promise<Response> {
  // This is how the protocol says that there is no stream to open, and no session to end.
  if (request.method !== "POST") return new Response(null, { status: 405, headers: { Allow: "POST" } });
  const server = new McpServer({ name: "needs-you", version: manifest.version });
  addTools(server, ctx);
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  try {
    return await transport.handleRequest(request);
  } finally {
    await server.close();
  }
}
