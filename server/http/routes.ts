import { appRouter } from "../api/router.ts";
import { storageProblem } from "../store/storage-problem.ts";
import { inexactJson } from "../text/exact-json.ts";
import { attachmentRoutes } from "./attachment-routes.ts";
import { authRoutes } from "./auth-routes.ts";
import { chatRoute } from "./chat-route.ts";
import { downloads } from "./downloads.ts";
import { forgeWebhookRoute } from "./forge-webhook-route.ts";
import { incomingWebhookRoute } from "./incoming-webhook-route.ts";
import { json } from "./json.ts";
import { metricsRoute } from "./metrics-route.ts";
import { procedureRoutes } from "./procedure-routes.ts";
import type { Route } from "./route.ts";

/** Every route under `/api` except tRPC. Load a heavy handler with `import()`. */
export function routes(): Route[] {
  return [
    {
      method: "GET",
      path: "/api/health",
      docs: { tag: "server", summary: "Check that the server is ready." },
      access: "open",
      async handle(_, app) {
        const message = await storageProblem(app);
        return message ? json({ ok: false, error: "unavailable", message }, 503) : json({ ok: true });
      },
    },
    {
      method: "GET",
      path: "/api/openapi.json",
      access: "viewer",
      handle: async () => json((await import("../api/openapi.ts")).openApiDocument(appRouter, routes())),
    },
    {
      method: "ALL",
      path: "/api/mcp",
      access: "agent",
      async handle(c, ctx) {
        const inexact = inexactJson(await c.req.raw.clone().text());
        if (inexact) throw inexact;
        return (await import("../api/mcp/answer-mcp.ts")).answerMcp(c.req.raw, ctx);
      },
    },
    ...downloads,
    ...attachmentRoutes,
    incomingWebhookRoute,
    forgeWebhookRoute,
    chatRoute,
    metricsRoute,
    ...authRoutes(),
    ...procedureRoutes(appRouter),
  ];
}
