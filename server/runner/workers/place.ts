import type { Core } from "../../store/core.ts";
import type { SqlTransaction } from "../../store/database.ts";
import type { Taker } from "../queue.ts";
import { standingOf } from "../recovery.ts";
import { holdersOf, type Jobs, type Order } from "./jobs.ts";
import { NOW } from "./membership.ts";
import { bringWork, dropWork } from "./move-work.ts";
import { answerToStranding, strand } from "./stranded.ts";

/** A worker that is only being restarted should find its flow runs as it left them. */
const PATIENCE_SECONDS = 20;
const LOOK_AGAIN_SECONDS = 2;

type Placing = { core: Core; jobs: Jobs; taker: Taker; tx: SqlTransaction; workerId: number };
type Gone = { name: string; silent: number; sibling: number | null };

/** Settles whose each order is. Gives this worker's own, and the queues that the others were passed on to. */
export async function place(placing: Placing, orders: Order[]): Promise<{ own: Order[]; queues: string[] }> {
  const { tx, jobs, workerId } = placing;
  await tx.query(
    `INSERT INTO "Placement" ("flowRunId", "workerId")
     SELECT DISTINCT "top", CAST(? AS INTEGER) FROM unnest(CAST(? AS INTEGER[])) AS "top" ORDER BY "top"
     ON CONFLICT DO NOTHING`,
    [workerId, `{${orders.map(({ topId }) => topId)}}`],
  );
  const holders = await holdersOf(tx, orders);
  const sorted: Record<Verdict, Order[]> = { own: [], other: [], later: [], done: [] };
  for (const order of orders) {
    const holder = holders.get(order.topId);
    sorted[holder?.live ? (holder.id === workerId ? "own" : "other") : await move(placing, order)].push(
      order,
    );
  }
  await jobs.send(tx, sorted.later, LOOK_AGAIN_SECONDS);
  return { own: sorted.own, queues: await jobs.send(tx, sorted.other) };
}

type Verdict = "own" | "other" | "later" | "done";

/** For an order whose worker has gone. */
async function move({ core, tx, taker, workerId }: Placing, order: Order): Promise<Verdict> {
  const { topId, flowRunId, runId } = order;
  await tx.query(`SELECT 1 FROM "Placement" WHERE "flowRunId" = ? FOR UPDATE`, [topId]);
  const holder = (await holdersOf(tx, [order])).get(topId);
  if (holder?.live) return holder.id === workerId ? "own" : "other";
  const placeOn = async (id: number): Promise<Verdict> => {
    await tx.query(`UPDATE "Placement" SET "workerId" = ? WHERE "flowRunId" = ?`, [id, topId]);
    return id === workerId ? "own" : "other";
  };

  const [gone = { name: "that was removed", silent: Infinity, sibling: null }] = await tx.query<Gone>(
    `SELECT "name", CAST(EXTRACT(EPOCH FROM ${NOW} - "beatAt") AS FLOAT) AS "silent",
       (SELECT "id" FROM "Worker" WHERE "folder" = gone."folder" AND "state" = 'live' ORDER BY "draining" LIMIT 1) AS "sibling"
     FROM "Worker" gone WHERE "id" = ?`,
    [holder?.id ?? 0],
  );
  const patient = gone.silent < PATIENCE_SECONDS;
  if (await bringWork(core, topId, { rebuild: !patient && gone.sibling === null })) return placeOn(workerId);
  if (gone.sibling !== null) return placeOn(gone.sibling);
  if (patient) return "later";

  const head = await core.flowRuns.head(flowRunId);
  const standing = standingOf(head, runId);
  if (standing !== "queued" && standing !== "started") return "own";
  const answer = await answerToStranding(core, head, runId);
  if (answer === "go_to") {
    await dropWork(core, topId);
    return placeOn(workerId);
  }
  // After a retry the run stays queued, and its worker finds it on coming back.
  if (answer !== "retry") await taker.report(flowRunId, strand(head, runId, gone.name));
  return "done";
}
