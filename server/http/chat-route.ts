import { json } from "./json.ts";
import type { Route } from "./route.ts";

export const chatRoute: Route = {
  method: "POST",
  path: "/api/chat/:service/:secret?",
  access: "open",
  async handle(c, { chat }) {
    const { service = "", secret } = c.req.param();
    const reply = await chat.receive(service, {
      secret,
      headers: c.req.raw.headers,
      body: await c.req.text(),
    });
    return reply ? json(reply) : new Response();
  },
};
