import { dailyBudget, listProjects } from "../projects/projects.ts";
import { type Amounts, costIn, dayOf, ledgerKeys, type measures, readLedgers } from "../store/ledger.ts";
import type { Store } from "../store/store.ts";
import { asRaised } from "./budgets.ts";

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

/**
 * The flow runs that spent most in the period. It adds up the runs of only a few: the top ones among those that
 * began on each day, and those that began before the period and went on in it.
 */
function topFlowRunsSql({ days, ofProject }: ReturnType<typeof periodOf>, { sort, limit }: UsageQuery) {
  const first = `'${days[0]}'`;
  const ranking = [...new Set([sort, "tokens", "ms"])];
  const top = `ORDER BY ${ranking.map((column) => `"${column}" DESC`).join(", ")}, "flowRunId" DESC LIMIT ${limit}`;
  const ofDays = days.map(
    (day) => `SELECT * FROM (
      SELECT "flowRunId", "usd", "tokens", "ms" FROM "FlowRunSpend" WHERE "day" = '${day}' ${ofProject} ${top}) AS "day"`,
  );
  // With `|| ''`, a condition on the day uses no index, which would lead through all flow runs of those days.
  return `
    SELECT "flowRunId", MAX("projectId") AS "projectId", MAX("flow") AS "flow", ${sums} FROM "Spend"
    WHERE "day" || '' >= ${first} AND "flowRunId" IN (
      SELECT "flowRunId" FROM (SELECT * FROM (${ofDays.join(" UNION ALL ")}) AS "days" ${top}) AS "within"
      UNION ALL
      SELECT "flowRunId" FROM "FlowRunSpend" WHERE "lastDay" >= ${first} AND "day" || '' < ${first} ${ofProject})
    GROUP BY "flowRunId" ${top}`;
}

/** What was spent in the last `days`, today included. A run counts toward the day on which it began. */
export async function readUsage(store: Store, query: UsageQuery) {
  const { sort } = query;
  const now = new Date();
  const period = periodOf(query, now);
  const { days, ofProject } = period;
  const read = <More>(sql: string) => store.db.prisma.$queryRawUnsafe<(Row & More)[]>(sql);
  const inPeriod = `"day" BETWEEN '${days[0]}' AND '${days.at(-1)}' ${ofProject}`;
  const sumBy = <More>(columns: string) =>
    read<More>(`SELECT ${columns}, ${sums} FROM "DaySpend" WHERE ${inPeriod} GROUP BY ${columns}`);

  const byDay = Map.groupBy(await sumBy<{ day: string }>('"day"'), ({ day }) => day);
  const rows = await sumBy('"projectId", "flow"');
  const flowRuns = await read<{ flowRunId: number }>(topFlowRunsSql(period, query));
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
    days: days.map((day) => ({ day, ...total(byDay.get(day) ?? []) })),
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
    store.db,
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
