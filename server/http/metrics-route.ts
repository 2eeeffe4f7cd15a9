import type { App } from "../app.ts";
import { lanes } from "../store/flow-run.ts";
import { visibleTo } from "../store/visibility.ts";
import type { Route } from "./route.ts";

type Samples = number | { label: string; values: Record<string, number> };

function metric(name: string, help: string, samples: Samples): string {
  const lines =
    typeof samples === "number"
      ? [`${name} ${samples}`]
      : Object.entries(samples.values).map(([key, value]) => `${name}{${samples.label}="${key}"} ${value}`);
  const type = name.endsWith("_total") ? "counter" : "gauge";
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${lines.join("\n")}\n`;
}

/** Prometheus's text format. All but a few counters is read when it is asked for, so it costs a step nothing. */
async function readMetrics({ db: { prisma }, runner, activity }: App): Promise<string> {
  const inLanes = await prisma.flowRun.groupBy({
    by: "lane",
    where: visibleTo(undefined),
    _count: true,
    _min: { since: true },
  });
  const inLane = (lane: string) => inLanes.find((group) => group.lane === lane);
  const age = (lane: string) =>
    Math.max(0, Date.now() - (inLane(lane)?._min.since?.getTime() ?? Infinity)) / 1000;
  const deliveries = (status: string) => prisma.delivery.count({ where: { status } });
  const { rss, heapUsed } = process.memoryUsage();
  const { user, system } = process.cpuUsage();
  return [
    metric("needs_you_flow_runs", "Flow runs in each column of the board.", {
      label: "lane",
      values: Object.fromEntries(lanes.map((lane) => [lane, inLane(lane)?._count ?? 0])),
    }),
    metric("needs_you_oldest_wait_seconds", "How long the oldest card has waited.", age("needs_you")),
    metric(
      "needs_you_oldest_queued_seconds",
      "How long the oldest queued flow run has waited.",
      age("queued"),
    ),
    metric("needs_you_outbox_messages", "Messages that are pending, or have failed permanently.", {
      label: "status",
      values: { pending: await deliveries("pending"), failed: await deliveries("failed") },
    }),
    metric(
      "needs_you_live_runs",
      "Runs that this process is executing or has queued for a slot.",
      runner.liveRuns,
    ),
    metric("needs_you_steps_total", "Steps that ended in this process.", activity.steps),
    metric("needs_you_commits_total", "Transactions that changed flow runs.", activity.commits),
    metric("needs_you_failed_runs_total", "Runs that failed.", activity.failedRuns),
    metric("needs_you_interrupted_runs_total", "Runs whose process was lost.", activity.lostRuns),
    metric("needs_you_ended_flow_runs_total", "Flow runs that ended.", {
      label: "status",
      values: activity.ended,
    }),
    metric("process_resident_memory_bytes", "Resident memory.", rss),
    metric("nodejs_heap_size_used_bytes", "JavaScript heap in use.", heapUsed),
    metric("process_cpu_seconds_total", "Processor time.", (user + system) / 1e6),
    metric(
      "process_start_time_seconds",
      "When the process started.",
      Math.round(performance.timeOrigin / 1000),
    ),
  ].join("");
}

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
