import { setImmediate } from "node:timers/promises";
import { dailyBudget, listProjects } from "../projects/projects.ts";
import { type Amounts, costIn, dayOf, ledgerKeys, NO_FLOW_RUN, readLedgers } from "../store/ledger.ts";
import type { Store } from "../store/store.ts";
import { asRaised } from "./budgets.ts";

export const measures = ["usd", "tokens", "ms"] as const;
export type UsageQuery = { days: number; projectId?: number; sort: (typeof measures)[number]; limit: number };

type Row = Amounts & { projectId: number; flow: string };

export const sums = `SUM("usd") AS "usd", CAST(MAX("unpriced") AS FLOAT) AS "unpriced",
  CAST(MAX("estimated") AS FLOAT) AS "estimated", SUM("tokens") AS "tokens", SUM("ms") AS "ms"`;

function total(rows: Amounts[]) {
  const sum = (part: keyof Amounts) => rows.reduce((soFar, row) => soFar + (row[part] ?? 0), 0);
  return costIn({
    usd: sum("usd"),
    unpriced: sum("unpriced"),
    estimated: sum("estimated"),
    tokens: sum("tokens"),
    ms: sum("ms"),
  });
}

export type Period = Pick<UsageQuery, "days" | "projectId">;

/** The days, and the SQL that keeps to the project. Only dates and integers of our own go into a query's text. */
export function periodOf({ days, projectId }: Period, now: Date) {
  return {
    days: Array.from({ length: days }, (_, index) =>
      dayOf(new Date(now.getFullYear(), now.getMonth(), now.getDate() - days + index + 1, 12)),
    ),
    ofProject: projectId === undefined ? "" : `AND "projectId" = ${projectId}`,
  };
}

/** What was spent in the last `days`, today included. A run counts toward the day on which it began. */
export async function readUsage(store: Store, query: UsageQuery) {
  const { sort, limit } = query;
  const now = new Date();
  const { days, ofProject } = periodOf(query, now);
  const read = <More>(sql: string) => store.db.prisma.$queryRawUnsafe<(Row & More)[]>(sql);

  // A day at a time, since a query on SQLite holds up the whole server.
  const byDay = new Map<string, Row[]>();
  for (const day of days) {
    const where = `"day" = '${day}' ${ofProject}`;
    byDay.set(
      day,
      await read(`SELECT "projectId", "flow", ${sums} FROM "Spend" WHERE ${where} GROUP BY 1, 2`),
    );
    await setImmediate();
  }
  // Grouped by the bare column, SQLite would walk its index through all days.
  const flowRuns = await read<{ flowRunId: number }>(`
    SELECT "flowRunId" + 0 AS "flowRunId", MAX("projectId") AS "projectId", MAX("flow") AS "flow", ${sums} FROM "Spend"
    WHERE "day" >= '${days[0]}' ${ofProject} AND "flowRunId" <> ${NO_FLOW_RUN} GROUP BY 1
    ORDER BY SUM("${sort}") DESC, SUM("tokens") DESC, SUM("ms") DESC, 1 DESC LIMIT ${limit}`);

  const rows = [...byDay.values()].flat();
  const names = new Map((await store.db.prisma.project.findMany()).map(({ id, name }) => [id, name]));
  const named = ({ projectId }: Row) => ({
    project_id: Number(projectId),
    project: names.get(Number(projectId)) ?? "",
  });
  const measured = sort === "usd" ? "known_usd" : sort;
  const ranked = <Label>(label: (row: Row) => Label) =>
    [...Map.groupBy(rows, (row) => JSON.stringify(label(row))).values()]
      .map((group) => ({ ...label(group[0] as Row), ...total(group) }))
      .sort((a, b) => b[measured] - a[measured] || b.tokens - a.tokens || b.ms - a.ms);

  return {
    total: total(rows),
    days: [...byDay].map(([day, ofDay]) => ({ day, ...total(ofDay) })),
    projects: ranked(named),
    flows: ranked((row) => ({ flow: row.flow, ...named(row) })),
    flow_runs: flowRuns.map((row) => ({
      id: Number(row.flowRunId),
      flow: row.flow,
      ...named(row),
      ...total([row]),
    })),
    today: await readToday(store, query.projectId, now),
  };
}

/** Each project's spending against its daily budget, as far as people have raised that today. */
async function readToday(store: Store, projectId: number | undefined, now: Date) {
  const projects = (await listProjects(store)).filter(({ id }) => id === (projectId ?? id));
  const ledgers = await readLedgers(
    store.db.prisma,
    projects.map(({ id }) => ledgerKeys.projectDay(id, now)),
  );
  return projects.map((project) => {
    const ledger = ledgers.get(ledgerKeys.projectDay(project.id, now));
    const base = dailyBudget(project);
    const { usd = null, tokens = null, minutes = null } = asRaised(base ?? {}, ledger);
    return {
      project_id: project.id,
      project: project.name,
      spent: total(ledger ? [ledger] : []),
      budget: base && { usd, tokens, minutes },
    };
  });
}
