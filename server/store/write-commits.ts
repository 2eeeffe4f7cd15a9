import type { Applied } from "./batch.ts";
import type { SqlTransaction, SqlValue } from "./database.ts";
import { type Commit, type FlowRun, isBusy, laneOf } from "./flow-run.ts";
import { manyRows, rowInserter } from "./insert-rows.ts";
import { searchable, wordsAbout, wordsOf } from "./search-words.ts";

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
};

function stateColumns({ version, state }: FlowRun) {
  return { version, state: JSON.stringify({ ...state, args: undefined, outcomes: undefined }) };
}

function boardColumns({ since, startedBy, state }: FlowRun) {
  const { wait } = state;
  return {
    status: state.status,
    lane: laneOf(state),
    since: new Date(since),
    cause: wait?.cause ?? null,
    ownerId: wait?.owner?.id ?? startedBy,
    question: wait ? searchable(wordsOf(wait.question)) : null,
    busy: isBusy(state) ? 1 : 0,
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
    read.since === flowRun.since &&
    laneOf(before) === laneOf(after) &&
    isBusy(before) === isBusy(after)
  );
}

/** Gives those that were written. The others have changed since they were read. */
export async function updateFlowRuns(tx: SqlTransaction, changed: Applied[]): Promise<Commit[]> {
  const { stays = [], moves = [] } = Object.groupBy(changed, (each) =>
    staysInPlace(each) ? "stays" : "moves",
  );
  const rows = [...(await updateState(tx, stays)), ...(await updateAll(tx, moves))];
  const updated = new Set(rows.map(({ id }) => id));
  return changed.filter(({ flowRun }) => updated.has(flowRun.id));
}

export type Begun = { commit: Commit; key: string | null };

function newRow({ commit: { flowRun }, key }: Begun) {
  return {
    projectId: flowRun.projectId,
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

const insertRows = rowInserter<NewColumn, { id: number; startKey: string | null }>(
  "FlowRun",
  [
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
    ...(Object.keys({ ...stateTypes, ...boardTypes }) as NewColumn[]),
  ],
  `ON CONFLICT ("startKey") DO NOTHING RETURNING "id", "startKey"`,
);

/** Gives those that were written, now with their ids. A flow run was already started with the others' keys. */
export async function insertFlowRuns(tx: SqlTransaction, begun: Begun[]): Promise<Commit[]> {
  // Ids rise in the order of the rows, though they may be returned in another.
  const inserted = (await insertRows(tx, begun.map(newRow))).sort((a, b) => b.id - a.id);
  return begun.flatMap(({ commit, key }) => {
    const row = inserted.at(-1);
    if (row?.startKey !== key) return [];
    inserted.pop();
    commit.flowRun.id = row.id;
    return [commit];
  });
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
