import { type HistoryEvent, outcomeIn } from "../engine/events.ts";
import type { StepOutcome } from "../engine/state.ts";
import { StepMap } from "../engine/step-map.ts";
import { Refusal } from "../errors.ts";
import type { Prisma } from "./database.ts";
import type { FlowCopies } from "./flow-copies.ts";
import { type FlowRun, type FlowRunHead, originIn } from "./flow-run.ts";
import type { Prisma as Types } from "./generated/sqlite/client.ts";
import { readCounts } from "./step-counts.ts";

type Source = { prisma: Prisma; copies: FlowCopies; known: { get(id: number): FlowRun | undefined } };

export type FlowRunFilter = Types.FlowRunWhereInput;
export type FlowRunQuery = Pick<Types.FlowRunFindManyArgs, "where" | "orderBy" | "take">;

const select = {
  id: true,
  projectId: true,
  flow: true,
  flowHash: true,
  origin: true,
  args: true,
  startedBy: true,
  parentId: true,
  parentRunId: true,
  ancestors: true,
  isolated: true,
  createdAt: true,
  version: true,
  state: true,
  since: true,
} as const;

export async function readHeads(
  { prisma, copies, known }: Source,
  query: FlowRunQuery,
): Promise<FlowRunHead[]> {
  const heads: FlowRunHead[] = [];
  for (const { args, ...row } of await prisma.flowRun.findMany({ ...query, select })) {
    const same = known.get(row.id);
    if (same?.version === row.version) {
      heads.push(same);
      continue;
    }
    const flow = await copies.flow(row.flowHash);
    const { counts, ...state } = JSON.parse(row.state);
    heads.push({
      ...row,
      name: row.flow,
      flow,
      origin: originIn(row),
      ancestors: JSON.parse(row.ancestors),
      createdAt: row.createdAt.getTime(),
      since: row.since.getTime(),
      state: {
        ...state,
        id: row.id,
        args: JSON.parse(args),
        steps: await readCounts(prisma, row.id, flow, { ...state, counts }),
      },
    });
  }
  return heads;
}

/** Each outcome is stored once, in history; the state only says which event holds it. */
export async function withOutcomes(prisma: Prisma, head: FlowRunHead): Promise<FlowRun> {
  if ("outcomes" in head.state) return head as FlowRun;
  const stepBySeq = new Map(
    head.state.steps.entries().flatMap(([step, { seq }]) => (seq ? [[seq, step]] : [])),
  );
  const events = await readEvents(prisma, head.id, [...stepBySeq.keys()]);
  const outcomes = new StepMap<StepOutcome>(head.flow).withAll(
    events.map((event) => [stepBySeq.get(event.seq) as string, outcomeIn(event)]),
  );
  return { ...head, state: { ...head.state, outcomes } };
}

/** The events with these numbers, in order. There may be more of them than a query takes parameters. */
export async function readEvents(prisma: Prisma, flowRunId: number, seqs: number[]): Promise<HistoryEvent[]> {
  if (seqs.length === 0) return [];
  // Only integers go into the text.
  const rows = await prisma.$queryRawUnsafe<{ data: string }[]>(
    `SELECT "data" FROM "HistoryEvent" WHERE "flowRunId" = ${flowRunId} AND "seq" IN (${seqs}) ORDER BY "seq"`,
  );
  return rows.map(({ data }) => JSON.parse(data));
}

export async function readHistory(
  prisma: Prisma,
  flowRunId: number,
  {
    where,
    take,
    newestFirst,
  }: { where?: Types.HistoryEventWhereInput; take?: number; newestFirst?: boolean } = {},
): Promise<HistoryEvent[]> {
  const rows = await prisma.historyEvent.findMany({
    where: { flowRunId, ...where },
    orderBy: { seq: newestFirst ? "desc" : "asc" },
    select: { data: true },
    take,
  });
  return rows.map(({ data }) => JSON.parse(data));
}

/** The histories of a flow run, or of the children that a run started, with null for each large result. */
export async function readBriefHistories(
  prisma: Prisma,
  of: { flowRunId: number } | { parentRunId: number },
): Promise<HistoryEvent[][]> {
  type Rows = { flowRunId: number; event: string }[];
  const rows = await ("flowRunId" in of
    ? prisma.$queryRaw<Rows>`
        SELECT "flowRunId", COALESCE("brief", "data") AS "event" FROM "HistoryEvent"
        WHERE "flowRunId" = ${of.flowRunId} ORDER BY "seq"`
    : prisma.$queryRaw<Rows>`
        SELECT "flowRunId", COALESCE("brief", "data") AS "event" FROM "HistoryEvent"
        WHERE "flowRunId" IN (SELECT "id" FROM "FlowRun" WHERE "parentRunId" = ${of.parentRunId})
        ORDER BY "flowRunId", "seq"`);
  return [...Map.groupBy(rows, ({ flowRunId }) => flowRunId).values()].map((history) =>
    history.map(({ event }) => JSON.parse(event)),
  );
}

export function noSuchFlowRun(id: number): Refusal {
  return new Refusal("not_found", `There is no flow run ${id}.`);
}
