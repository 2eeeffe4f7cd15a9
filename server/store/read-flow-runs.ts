import { type HistoryEvent, outcomeIn } from "../engine/events.ts";
import type { StepOutcome } from "../engine/state.ts";
import { PAGE_SIZE, StepMap } from "../engine/step-map.ts";
import { Refusal } from "../errors.ts";
import type { Flow } from "../flows/flow.ts";
import type { Database, Prisma } from "./database.ts";
import type { FlowCopies } from "./flow-copies.ts";
import { type FlowRun, type FlowRunHead, originIn } from "./flow-run.ts";
import type { Prisma as Types } from "./generated/sqlite/client.ts";
import { manyRows } from "./many-rows.ts";
import { countsFrom, type PageRow, readOtherPages } from "./step-counts.ts";

type Source = { db: Database; copies: FlowCopies; known: { get(id: number): FlowRun | undefined } };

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

/** Read without Prisma, times are numbers, and so is SQLite's flag. */
type Row = Omit<Types.FlowRunGetPayload<{ select: typeof select }>, "createdAt" | "since" | "isolated"> & {
  createdAt: Date | number;
  since: Date | number;
  isolated: boolean | number;
};

const columns = Object.keys(select).map((column) => `"${column}"`);
const selectById = manyRows<Row>(
  "CAST(? AS BIGINT)",
  (ids) => `SELECT ${columns} FROM "FlowRun" WHERE "id" IN (${ids}) ORDER BY "id"`,
);

export async function readHeads(source: Source, query: FlowRunQuery): Promise<FlowRunHead[]> {
  return headsIn(source, await source.db.prisma.flowRun.findMany({ ...query, select }));
}

/** Those of these flow runs that exist, the oldest first. */
export async function readHeadsById(source: Source, ids: number[]): Promise<FlowRunHead[]> {
  return headsIn(source, await selectById(source.db, ascending(ids)));
}

const ascending = (numbers: number[]) => [...new Set(numbers)].sort((a, b) => a - b);

async function headsIn({ db, copies, known }: Source, rows: Row[]): Promise<FlowRunHead[]> {
  const current = rows.map(({ id, version }) => {
    const flowRun = known.get(id);
    return flowRun?.version === version ? flowRun : undefined;
  });
  const flows = new Map<string, Flow>();
  for (const { flowHash } of rows) if (!flows.has(flowHash)) flows.set(flowHash, await copies.flow(flowHash));
  const flowOf = ({ flowHash }: Row) => flows.get(flowHash) as Flow;
  const long = rows.filter((row, at) => !current[at] && flowOf(row).steps.length > PAGE_SIZE);
  const pages = await readOtherPages(
    db,
    long.map(({ id }) => id),
  );
  return rows.map((row, at) => current[at] ?? headIn(row, flowOf(row), pages.get(row.id)));
}

function headIn(row: Row, flow: Flow, otherPages: PageRow[] = []): FlowRunHead {
  const { counts, ...state } = JSON.parse(row.state);
  state.id = row.id;
  state.args = JSON.parse(row.args);
  state.steps = countsFrom(flow, { step: state.step, steps: state.steps, counts }, otherPages);
  return {
    id: row.id,
    projectId: row.projectId,
    name: row.flow,
    origin: originIn(row),
    flow,
    flowHash: row.flowHash,
    startedBy: row.startedBy,
    parentId: row.parentId,
    parentRunId: row.parentRunId,
    ancestors: JSON.parse(row.ancestors),
    isolated: Boolean(row.isolated),
    createdAt: Number(row.createdAt),
    version: row.version,
    since: Number(row.since),
    state,
  };
}

/** Each outcome is stored once, in history; the state only says which event holds it. */
export async function withOutcomes(db: Database, head: FlowRunHead): Promise<FlowRun> {
  if ("outcomes" in head.state) return head as FlowRun;
  const stepBySeq = new Map(
    head.state.steps.entries().flatMap(([step, { seq }]) => (seq ? [[seq, step]] : [])),
  );
  const events = await readEvents(db, head.id, [...stepBySeq.keys()]);
  const outcomes = new StepMap<StepOutcome>(head.flow).withAll(
    events.map((event) => [stepBySeq.get(event.seq) as string, outcomeIn(event)]),
  );
  return { ...head, state: { ...head.state, outcomes } };
}

const selectEvents = manyRows<{ data: string }>(
  "?",
  (seqs) => `SELECT "data" FROM "HistoryEvent" WHERE "flowRunId" = ? AND "seq" IN (${seqs}) ORDER BY "seq"`,
);

/** The events with these numbers, in order. */
export async function readEvents(db: Database, flowRunId: number, seqs: number[]): Promise<HistoryEvent[]> {
  return (await selectEvents(db, ascending(seqs), [flowRunId])).map(({ data }) => JSON.parse(data));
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
