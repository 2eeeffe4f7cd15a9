import { readMetrics } from "./metrics.ts";
import type { Route } from "./route.ts";

export const metricsRoute: Route = {
  method: "GET",
  path: "/api/metrics",
  docs: { tag: "server", summary: "Read the Prometheus metrics." },
  access: "viewer",
  handle: async (_c, { app }) =>
    new Response(await readMetrics(app), {
      headers: { "Content-Type": "text/plain; version=0.0.4; charset=utf-8" },
    }),
};
