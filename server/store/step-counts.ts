import type { Progress, StepCount } from "../engine/state.ts";
import { type Page, StepMap } from "../engine/step-map.ts";
import type { Flow } from "../flows/flow.ts";
import type { Database, SqlTransaction } from "./database.ts";
import type { Commit } from "./flow-run.ts";
import { rowInserter } from "./insert-rows.ts";
import { manyRows } from "./many-rows.ts";

// A flow run's row holds the counts of the page of steps that it is on. Other pages have a row each, which is
// written as the flow run leaves the page. So a commit is as small in a long flow as in a short one.

/** By position on the page: runs, chosen, extra and seq. */
type StoredPage = ([number, number, number, number?] | null)[];

export type PageRow = { flowRunId: number; page: number; counts: string };

/** What a flow run's row holds of its counts. Rows from before migration 0002 have all of them, in `steps`. */
type InRow = { step: string; counts?: StoredPage; steps?: Record<string, StepCount> };

/** The pages that their own row is known to hold. */
const stored = new WeakSet<Page<StepCount>>();

function encode(page: Page<StepCount> = []): StoredPage {
  return page.map((count) => (count ? [count.runs, count.chosen, count.extra, count.seq ?? 0] : null));
}

function decode(page: StoredPage): Page<StepCount> {
  return page.map((count) =>
    count
      ? { runs: count[0], chosen: count[1], extra: count[2], ...(count[3] ? { seq: count[3] } : {}) }
      : undefined,
  );
}

export function countsInRow({ steps, step }: Progress): StoredPage {
  return encode(steps.pages[steps.pageOf(step)]);
}

const upsertPages = rowInserter(
  "StepCounts",
  ["flowRunId", "page", "counts"],
  `ON CONFLICT ("flowRunId", "page") DO UPDATE SET "counts" = excluded."counts"`,
);

/** Returns the function to call once the transaction is on disk. */
export async function writeOtherPages(tx: SqlTransaction, commits: Commit[]): Promise<() => void> {
  const written: Page<StepCount>[] = [];
  const rows: PageRow[] = [];
  for (const { flowRun } of commits) {
    const { steps, step } = flowRun.state;
    const current = steps.pageOf(step);
    steps.pages.forEach((counts, page) => {
      if (!counts || page === current || stored.has(counts)) return;
      written.push(counts);
      rows.push({
        flowRunId: flowRun.id,
        page,
        counts: JSON.stringify(encode(counts)),
      });
    });
  }
  await upsertPages(tx, rows);
  return () => {
    for (const page of written) stored.add(page);
  };
}

const selectPages = manyRows<PageRow>(
  "?",
  (ids) => `SELECT * FROM "StepCounts" WHERE "flowRunId" IN (${ids})`,
);

export async function readOtherPages(db: Database, flowRunIds: number[]): Promise<Map<number, PageRow[]>> {
  return Map.groupBy(await selectPages(db, flowRunIds), ({ flowRunId }) => flowRunId);
}

export function countsFrom(flow: Flow, inRow: InRow, otherPages: PageRow[]): StepMap<StepCount> {
  const pages: Page<StepCount>[] = [];
  for (const row of otherPages) {
    const page = decode(JSON.parse(row.counts));
    stored.add(page);
    pages[row.page] = page;
  }
  const steps = new StepMap(flow, pages);
  if (inRow.counts) pages[steps.pageOf(inRow.step)] = decode(inRow.counts);
  return inRow.steps ? steps.withAll(Object.entries(inRow.steps)) : steps;
}
