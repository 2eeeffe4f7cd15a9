import type { StepCount } from "../engine/state.ts";
import { PAGE_SIZE, type Page, StepMap } from "../engine/step-map.ts";
import type { Flow } from "../flows/flow.ts";
import type { Prisma, SqlTransaction } from "./database.ts";
import type { Commit, FlowRun } from "./flow-run.ts";
import { rowInserter } from "./insert-rows.ts";

// A flow run's row holds the counts of the page of steps that it is on. Other pages have a row each, which is
// written as the flow run leaves the page. So a commit is as small in a long flow as in a short one.

type Counts = Record<string, StepCount>;

/** The pages that their own row is known to hold. */
const stored = new WeakSet<Page<StepCount>>();

export function countsInRow({ state: { steps, step } }: FlowRun): Counts {
  return Object.fromEntries(steps.entriesOn(steps.pageOf(step)));
}

const upsertPages = rowInserter(
  "StepCounts",
  ["flowRunId", "page", "counts"],
  `ON CONFLICT ("flowRunId", "page") DO UPDATE SET "counts" = excluded."counts"`,
);

/** Returns the function to call once the transaction is on disk. */
export async function writeOtherPages(tx: SqlTransaction, commits: Commit[]): Promise<() => void> {
  const written: Page<StepCount>[] = [];
  const rows: { flowRunId: number; page: number; counts: string }[] = [];
  for (const { flowRun } of commits) {
    const { steps, step } = flowRun.state;
    const current = steps.pageOf(step);
    steps.pages.forEach((counts, page) => {
      if (!counts || page === current || stored.has(counts)) return;
      written.push(counts);
      rows.push({
        flowRunId: flowRun.id,
        page,
        counts: JSON.stringify(Object.fromEntries(steps.entriesOn(page))),
      });
    });
  }
  await upsertPages(tx, rows);
  return () => {
    for (const page of written) stored.add(page);
  };
}

export async function readCounts(prisma: Prisma, flowRunId: number, flow: Flow, inRow: Counts) {
  const rows =
    flow.steps.length > PAGE_SIZE ? await prisma.stepCounts.findMany({ where: { flowRunId } }) : [];
  const others = new StepMap<StepCount>(flow).withAll(
    rows.flatMap(({ counts }) => Object.entries(JSON.parse(counts) as Counts)),
  );
  for (const page of others.pages) if (page) stored.add(page);
  return others.withAll(Object.entries(inRow));
}
