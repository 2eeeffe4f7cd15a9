import type { Applied } from "./batch.ts";
import type { Database, SqlTransaction, SqlValue } from "./database.ts";
import { type Commit, dueAt, type FlowRun, isBusy, laneOf } from "./flow-run.ts";
import { rowInserter } from "./insert-rows.ts";
import { manyRows } from "./many-rows.ts";
import { searchable, wordsAbout, wordsOf } from "./search-words.ts";
import { countsInRow } from "./step-counts.ts";

// The types are for PostgreSQL, which cannot infer them in a VALUES list.
const stateTypes = { version: "INTEGER", state: "TEXT" };
const boardTypes = {
  status: "TEXT",
  lane: "TEXT",
  since: "TIMESTAMP",
  cause: "TEXT",
  ownerId: "TEXT",
  question: "TEXT",
  busy: "INTEGER",
  dueAt: "TIMESTAMP",
};

function stateColumns({ version, state }: FlowRun) {
  const { id, args, outcomes, steps, ...progress } = state;
  return { version, state: JSON.stringify(Object.assign(progress, { counts: countsInRow(state) })) };
}

function boardColumns({ since, startedBy, state }: FlowRun) {
  const { wait } = state;
  const due = dueAt(state);
  return {
    status: state.status,
    lane: laneOf(state),
    since: new Date(since),
    cause: wait?.cause ?? null,
    ownerId: wait?.owner?.id ?? startedBy,
    question: wait ? searchable(wordsOf(wait.question)) : null,
    busy: isBusy(state) ? 1 : 0,
    dueAt: due === undefined ? null : new Date(due),
  };
}

const allColumns = (flowRun: FlowRun) => ({ ...stateColumns(flowRun), ...boardColumns(flowRun) });

function guardedUpdate<Column extends string>(
  types: Record<Column, string>,
  columnsOf: (flowRun: FlowRun) => Record<Column, SqlValue>,
) {
  const columns = Object.keys(types) as Column[];
  const update = manyRows<{ id: number }>(
    `(${["INTEGER", ...Object.values(types)].map((type) => `CAST(? AS ${type})`).join(", ")})`,
    (values) => `
      UPDATE "FlowRun" SET ${columns.map((column, index) => `"${column}" = next.column${index + 2}`).join(", ")}
      FROM (VALUES ${values}) AS next
      WHERE "FlowRun"."id" = next.column1 AND "FlowRun"."version" = next.column2 - 1
      RETURNING "id"`,
  );
  return (tx: SqlTransaction, commits: Commit[]) =>
    update(
      tx,
      commits.map(({ flowRun }) => {
        const row = columnsOf(flowRun);
        return [flowRun.id, ...columns.map((column) => row[column])];
      }),
    );
}

const updateState = guardedUpdate(stateTypes, stateColumns);
const updateAll = guardedUpdate({ ...stateTypes, ...boardTypes }, allColumns);

/** Most steps change nothing that the board sorts or filters by, and then no index is written. */
function staysInPlace({ read, flowRun }: Applied): boolean {
  const [before, after] = [read.state, flowRun.state];
  return (
    !before.wait &&
    !after.wait &&
    dueAt(before) === dueAt(after) &&
    read.since === flowRun.since &&
    laneOf(before) === laneOf(after) &&
    isBusy(before) === isBusy(after)
  );
}

/** Returns those that were written. The others have changed since they were read. */
export async function updateFlowRuns(tx: SqlTransaction, changed: Applied[]): Promise<Commit[]> {
  const { stays = [], moves = [] } = Object.groupBy(changed, (each) =>
    staysInPlace(each) ? "stays" : "moves",
  );
  const rows = await Promise.all([updateState(tx, stays), updateAll(tx, moves)]);
  const updated = new Set(rows.flat().map(({ id }) => id));
  return changed.filter(({ flowRun }) => updated.has(flowRun.id));
}

export type Begun = { commit: Commit; key: string | null };

function newRow({ commit: { flowRun }, key }: Begun) {
  return {
    id: flowRun.id,
    projectId: flowRun.projectId,
    origin: flowRun.origin.type === "start" ? null : JSON.stringify(flowRun.origin),
    flow: flowRun.name,
    flowHash: flowRun.flowHash,
    args: JSON.stringify(flowRun.state.args),
    about: searchable(wordsAbout(flowRun)),
    startKey: key,
    startedBy: flowRun.startedBy,
    parentId: flowRun.parentId,
    parentRunId: flowRun.parentRunId,
    ancestors: JSON.stringify(flowRun.ancestors),
    isolated: Number(flowRun.isolated),
    createdAt: new Date(flowRun.createdAt),
    ...allColumns(flowRun),
  };
}

type NewColumn = keyof ReturnType<typeof newRow>;

const insertRows = rowInserter<NewColumn, { id: number }>(
  "FlowRun",
  [
    "id",
    "projectId",
    "origin",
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
    ...(Object.keys({ ...stateTypes, ...boardTypes }) as NewColumn[]),
  ],
  `ON CONFLICT ("startKey") DO NOTHING RETURNING "id"`,
);

const nextIds = {
  sqlite: `
    WITH RECURSIVE "ids"("id", "left") AS (
      SELECT COALESCE((SELECT "seq" FROM sqlite_sequence WHERE "name" = 'FlowRun'), 0) + 1, ?
      UNION ALL SELECT "id" + 1, "left" - 1 FROM "ids" WHERE "left" > 1)
    SELECT "id" FROM "ids"`,
  postgres: `
    SELECT CAST(nextval(pg_get_serial_sequence('"FlowRun"', 'id')) AS INTEGER) AS "id"
    FROM generate_series(1, CAST(? AS INTEGER))`,
};

/** Ids for new flow runs, which their first step's templates may already read. */
export async function takeFlowRunIds(tx: SqlTransaction, dialect: Database["dialect"], count: number) {
  return count === 0 ? [] : (await tx.query<{ id: number }>(nextIds[dialect], [count])).map(({ id }) => id);
}

/** Returns those that were written. A flow run was already started with the others' keys. */
export async function insertFlowRuns(tx: SqlTransaction, begun: Begun[]): Promise<Commit[]> {
  const inserted = new Set((await insertRows(tx, begun.map(newRow))).map(({ id }) => id));
  return begun.map(({ commit }) => commit).filter(({ flowRun }) => inserted.has(flowRun.id));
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
