import { setImmediate } from "node:timers/promises";
import { type Amounts, costIn } from "../store/ledger.ts";
import type { Store } from "../store/store.ts";
import { csvRows } from "../text/csv.ts";
import { type Period, periodOf, sums } from "./read-usage.ts";

const columns = ["day", "project", "flow", "flow_run_id", "usd", "price", "tokens", "seconds"];

type Row = Amounts & { projectId: number; flow: string; flowRunId: number };

/** One row for each flow run and day. */
export async function* usageCsv({ db: { prisma } }: Store, period: Period): AsyncGenerator<string> {
  const { days, ofProject } = periodOf(period, new Date());
  const names = new Map((await prisma.project.findMany()).map(({ id, name }) => [id, name]));
  yield csvRows([], columns, true);
  for (const day of days) {
    const rows = await prisma.$queryRawUnsafe<Row[]>(`
      SELECT "projectId", "flow", "flowRunId", ${sums} FROM "Spend"
      WHERE "day" = '${day}' ${ofProject} GROUP BY 1, 2, 3 ORDER BY 3, 1`);
    const cells = rows.map((row) => {
      const { usd, known_usd, estimated, tokens, ms } = costIn(row);
      return {
        day,
        project: names.get(Number(row.projectId)),
        flow: row.flow,
        flow_run_id: Number(row.flowRunId) || null,
        usd: usd ?? (known_usd || null),
        price: usd === null ? "unknown" : estimated ? "estimated" : "reported",
        tokens,
        seconds: ms / 1000,
      };
    });
    yield csvRows(cells, columns, false);
    await setImmediate();
  }
}
