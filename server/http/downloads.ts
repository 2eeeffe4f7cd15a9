import { ReadableStream, TextEncoderStream } from "node:stream/web";
import { id, usagePeriod } from "../api/fields.ts";
import { onlyProject } from "../api/only-project.ts";
import type { Context } from "../api/trpc.ts";
import { Refusal } from "../errors.ts";
import { readLog } from "../flow-runs/read-log.ts";
import { parseInput } from "../parse-input.ts";
import type { Core } from "../store/core.ts";
import { readHistory } from "../store/read-flow-runs.ts";
import { entryText, partOf } from "../store/run-log/log-entry.ts";
import { requireVisible } from "../store/visibility.ts";
import { asText } from "../text/as-text.ts";
import type { Exchange, Route } from "./route.ts";

function idIn(c: Exchange, name: string): number {
  const text = c.req.param(name) ?? "";
  if (/^\d+$/.test(text) && id.safeParse(Number(text)).success) return Number(text);
  throw new Refusal("invalid", `${name} must be a whole number.`);
}

async function flowRunIn(c: Exchange, { app, user }: Context): Promise<number> {
  const id = idIn(c, "id");
  await requireVisible(app, user.id, id);
  return id;
}

/** The pieces are read only as fast as the client takes them. */
function download(
  name: string,
  pieces: Iterable<string> | AsyncIterable<string>,
  type = "text/plain",
): Response {
  // This encoder rejoins a character that the end of a piece has split.
  const body = ReadableStream.from(pieces).pipeThrough(new TextEncoderStream());
  return new Response(body as BodyInit, {
    headers: {
      "Content-Type": `${type}; charset=utf-8`,
      "Content-Disposition": `attachment; filename="${name}"`,
    },
  });
}

/** A command's output comes as it was printed. Each part of a transcript comes under a heading. */
async function* logText(core: Core, flowRunId: number, runId: number): AsyncGenerator<string> {
  let section = "output";
  for (let after: number | undefined = 0; after !== undefined; ) {
    const chunks = await readLog(core, { flowRunId, runId, after, limit: 25 });
    for (const entry of chunks.flatMap(({ entries }) => entries)) {
      const name = entry.type === "tool" ? `tool ${entry.id}` : partOf(entry);
      yield (name === section ? "" : `\n--- ${name} ---\n`) + entryText(entry);
      section = name;
    }
    after = chunks.at(-1)?.seq;
  }
}

async function logDownload(c: Exchange, core: Core, flowRunId: number): Promise<Response> {
  const [{ id }, runId] = [await core.flowRuns.head(flowRunId), idIn(c, "run_id")];
  return download(`flow-run-${id}-run-${runId}.log`, logText(core, id, runId));
}

async function resultDownload(c: Exchange, core: Core, id: number): Promise<Response> {
  const seq = idIn(c, "seq");
  const [event] = await readHistory(core.db.prisma, id, { where: { seq } });
  const { result, error } = (event ?? {}) as { result?: unknown; error?: string | null };
  const value = error ?? result;
  if (value === undefined) throw new Refusal("not_found", `Event ${seq} of flow run ${id} holds no result.`);
  return download(`flow-run-${id}-result-${seq}.${typeof value === "string" ? "txt" : "json"}`, [
    asText(value),
  ]);
}

async function auditDownload(core: Core): Promise<Response> {
  const { auditCsv } = await import("../auth/audit-csv.ts");
  return download("needs-you-audit.csv", auditCsv(core), "text/csv");
}

async function usageDownload(c: Exchange, core: Core): Promise<Response> {
  const { usageCsv } = await import("../spending/usage-csv.ts");
  const query = c.req.query();
  const { project, days } = parseInput(usagePeriod, { ...query, days: query.days && Number(query.days) });
  const projectId = (await onlyProject(core, project))?.id;
  return download("needs-you-usage.csv", usageCsv(core, { days, projectId }), "text/csv");
}

/** The whole of what a page shows only in part. */
export const downloads: Route[] = [
  {
    method: "GET",
    path: "/api/audit.csv",
    docs: { tag: "audit", summary: "Download the audit log." },
    access: "admin",
    handle: (_c, { app }) => auditDownload(app),
  },
  {
    method: "GET",
    path: "/api/usage.csv",
    docs: { tag: "usage", summary: "Download usage by flow run and day.", query: ["project?", "days?"] },
    access: "viewer",
    handle: (c, { app }) => usageDownload(c, app),
  },
  {
    method: "GET",
    path: "/api/flow-runs/:id/runs/:run_id/log.txt",
    docs: { tag: "flowRuns", summary: "Download a run's whole log." },
    access: "viewer",
    handle: async (c, ctx) => logDownload(c, ctx.app, await flowRunIn(c, ctx)),
  },
  {
    method: "GET",
    path: "/api/flow-runs/:id/history/:seq/result",
    docs: { tag: "flowRuns", summary: "Download an event's whole result or error." },
    access: "viewer",
    handle: async (c, ctx) => resultDownload(c, ctx.app, await flowRunIn(c, ctx)),
  },
];
