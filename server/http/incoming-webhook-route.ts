import { receive } from "../channels/webhooks/receive.ts";
import { json } from "./json.ts";
import type { Route } from "./route.ts";

export const incomingWebhookRoute: Route = {
  method: "POST",
  path: "/api/hooks/:id",
  docs: { tag: "incomingWebhooks", summary: "Deliver an event, with the webhook's secret." },
  access: "open",
  async handle(c, app) {
    const call = { headers: c.req.raw.headers, body: Buffer.from(await c.req.arrayBuffer()) };
    return json(await receive(app, c.req.param("id") ?? "", call));
  },
};
