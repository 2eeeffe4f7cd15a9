import type { SqlTransaction } from "./database.ts";
import { type Commit, type FlowRun, isBusy, laneOf, searchable } from "./flow-run.ts";
import { manyRows, rowInserter } from "./insert-rows.ts";

/** The columns that each commit writes, with the types that PostgreSQL cannot infer in a VALUES list. */
const progressTypes = {
  version: "INTEGER",
  state: "TEXT",
  status: "TEXT",
  lane: "TEXT",
  since: "TIMESTAMP",
  cause: "TEXT",
  ownerId: "TEXT",
  question: "TEXT",
  busy: "INTEGER",
};
const progressColumns = Object.keys(progressTypes) as (keyof typeof progressTypes)[];

function progressOf({ version, since, state }: FlowRun) {
  const { args, outcomes, ...progress } = state;
  const { wait } = state;
  return {
    version,
    state: JSON.stringify(progress),
    status: state.status,
    lane: laneOf(state),
    since: new Date(since),
    cause: wait?.cause ?? null,
    ownerId: wait?.owner?.id ?? null,
    question: wait ? searchable(wait.question) : null,
    busy: isBusy(state) ? 1 : 0,
  };
}

const updateGuarded = manyRows<{ id: number }>(
  `(${["INTEGER", ...Object.values(progressTypes)].map((type) => `CAST(? AS ${type})`).join(", ")})`,
  (values) => `
    UPDATE "FlowRun" SET ${progressColumns.map((column, index) => `"${column}" = next.column${index + 2}`).join(", ")}
    FROM (VALUES ${values}) AS next
    WHERE "FlowRun"."id" = next.column1 AND "FlowRun"."version" = next.column2 - 1
    RETURNING "id"`,
);

/** Gives the ids of those that were written. The others have changed since they were read. */
export async function updateFlowRuns(tx: SqlTransaction, flowRuns: FlowRun[]): Promise<Set<number>> {
  const rows = flowRuns.map((flowRun) => {
    const progress = progressOf(flowRun);
    return [flowRun.id, ...progressColumns.map((column) => progress[column])];
  });
  return new Set((await updateGuarded(tx, rows)).map(({ id }) => id));
}

const originColumns = [
  "projectId",
  "flow",
  "flowHash",
  "args",
  "about",
  "startKey",
  "startedBy",
  "parentId",
  "parentRunId",
  "ancestors",
  "isolated",
  "createdAt",
] as const;

const insertRow = rowInserter<(typeof originColumns | typeof progressColumns)[number], { id: number }>(
  "FlowRun",
  [...originColumns, ...progressColumns],
  `ON CONFLICT ("startKey") DO NOTHING RETURNING "id"`,
);

/** Gives the new id, or undefined if a flow run was already started with this key. */
export async function insertFlowRun(
  tx: SqlTransaction,
  flowRun: FlowRun,
  startKey: string | null,
): Promise<number | undefined> {
  const { args } = flowRun.state;
  const values = Object.values(args).map((value) =>
    typeof value === "string" ? value : JSON.stringify(value),
  );
  const [row] = await insertRow(tx, [
    {
      ...flowRun,
      ...progressOf(flowRun),
      flow: flowRun.name,
      args: JSON.stringify(args),
      about: searchable([flowRun.name, ...values].join("\n")),
      ancestors: JSON.stringify(flowRun.ancestors),
      createdAt: new Date(flowRun.createdAt),
      isolated: Number(flowRun.isolated),
      startKey,
    },
  ]);
  return row?.id;
}

const insertEvents = rowInserter("HistoryEvent", ["flowRunId", "seq", "type", "at", "brief", "data"]);

const LARGE_EVENT = 4000;

export async function appendHistory(tx: SqlTransaction, commits: Commit[]): Promise<void> {
  const rows = commits.flatMap(({ flowRun, events }) =>
    events.map((event) => {
      const { seq, type, at } = event;
      const data = JSON.stringify(event);
      const isLarge = data.length > LARGE_EVENT && "result" in event;
      const brief = isLarge ? JSON.stringify({ ...event, result: null }) : null;
      return { flowRunId: flowRun.id, seq, type, at: new Date(at), brief, data };
    }),
  );
  await insertEvents(tx, rows);
}
