import type { Usage } from "../engine/usage.ts";
import type { Database } from "./database.ts";
import type { CommitHook, FlowRunHead } from "./flow-run.ts";
import type { Ledger } from "./generated/sqlite/client.ts";
import { rowInserter } from "./insert-rows.ts";
import { manyRows } from "./many-rows.ts";
import type { Store } from "./store.ts";

/** The server's local date: a day's budget starts again at its midnight. */
export function dayOf(date: Date): string {
  return date.toLocaleDateString("sv-SE");
}

export const ledgerKeys = {
  flowRun: (id: number) => `flow-run:${id}`,
  projectDay: (id: number, date: Date) => `project:${id}:${dayOf(date)}`,
  projectTotal: (id: number) => `total:${id}`,
  /** Where a person's agreement to unknown costs is kept. For a daily budget, it outlasts the day. */
  lasting: (key: string) => key.replace(/:\d{4}-\d\d-\d\d$/, ""),
};

const selectLedgers = manyRows<Ledger>("?", (keys) => `SELECT * FROM "Ledger" WHERE "key" IN (${keys})`);

export async function readLedgers(db: Database, keys: string[]): Promise<Map<string, Ledger>> {
  return new Map((await selectLedgers(db, keys)).map((row) => [row.key, row]));
}

/** `known_usd` is the part that has a price, where `usd` is null. */
export type Cost = Usage & { known_usd: number };

export function costIn(row: Amounts | undefined): Cost {
  const { usd = 0, unpriced = 0, estimated, tokens = 0, ms = 0 } = row ?? {};
  // Sums of binary fractions would otherwise show as 0.30000000000000004.
  const known_usd = Number(usd.toFixed(8));
  return {
    usd: unpriced > 0 ? null : known_usd,
    known_usd,
    tokens,
    ms,
    ...(estimated ? { estimated: true } : {}),
  };
}

function adding(table: string, key: string[], columns: readonly string[]): string {
  const sums = columns.map(
    (column) => `"${column}" = COALESCE("${table}"."${column}", 0) + excluded."${column}"`,
  );
  return `ON CONFLICT (${key.map((column) => `"${column}"`).join(", ")}) DO UPDATE SET ${sums.join(", ")}`;
}

const amounts = ["usd", "unpriced", "estimated", "tokens", "ms"] as const;
const totals = [...amounts, "uncounted"] as const;
const raises = ["raisedUsd", "raisedTokens", "raisedMinutes", "accepted"] as const;
export const measures = ["usd", "tokens", "ms"] as const;
const dayKey = ["day", "projectId", "flow"] as const;
const runColumns = ["runId", "flowRunId", ...dayKey, ...amounts] as const;
const addToRun = rowInserter<(typeof runColumns)[number], { day: string }>(
  "Spend",
  [...runColumns],
  `${adding("Spend", ["runId"], amounts)} RETURNING "day"`,
);
const addToDay = rowInserter("DaySpend", [...dayKey, ...amounts], adding("DaySpend", [...dayKey], amounts));
const addToFlowRun = rowInserter(
  "FlowRunSpend",
  ["flowRunId", "projectId", "day", ...measures],
  `${adding("FlowRunSpend", ["flowRunId"], measures)}, "lastDay" = CASE
    WHEN excluded."day" > COALESCE("FlowRunSpend"."lastDay", "FlowRunSpend"."day") THEN excluded."day"
    ELSE "FlowRunSpend"."lastDay" END`,
);
const addToLedgers = rowInserter("Ledger", ["key", ...totals], adding("Ledger", ["key"], totals));
const raiseLedgers = rowInserter("Ledger", ["key", ...raises], adding("Ledger", ["key"], raises));

export type Amounts = Record<"usd" | "unpriced" | "tokens" | "ms", number> & { estimated?: number | null };

export function spendOf({ usd, estimated, tokens, ms }: Usage) {
  return { usd: usd ?? 0, unpriced: usd === null ? 1 : 0, estimated: estimated ? 1 : 0, tokens, ms };
}

/** In place of a flow run's id, for what is spent outside any. */
export const NO_FLOW_RUN = 0;

type Spender = Pick<FlowRunHead, "id" | "projectId" | "name" | "ancestors">;

/** Books more spending to a run, its flow run, those above it, and the project. */
export function bookSpend(
  { db }: Store,
  flowRun: Spender,
  runId: number,
  spent: Amounts & { uncounted?: number },
): Promise<void> {
  const more = { uncounted: 0, ...spent, estimated: spent.estimated ?? 0 };
  const { id: flowRunId, projectId, name: flow } = flowRun;
  const now = new Date();
  const keys = [
    ledgerKeys.projectTotal(projectId),
    ledgerKeys.projectDay(projectId, now),
    ...[...flowRun.ancestors, flowRunId].map(ledgerKeys.flowRun),
  ];
  return db.transaction(async (tx) => {
    const row = { runId, flowRunId, projectId, flow, day: dayOf(now), ...more };
    // A run counts toward the day on which it began.
    const [began] = await addToRun(tx, [row]);
    await addToLedgers(
      tx,
      keys.map((key) => ({ key, ...more })),
    );
    await addToDay(tx, [{ ...row, ...began }]);
    if (flowRunId !== NO_FLOW_RUN) await addToFlowRun(tx, [{ ...row, ...began }]);
  });
}

const noRaise = { raisedUsd: 0, raisedTokens: 0, raisedMinutes: 0 };

export const raiseBudgets: CommitHook = async (tx, commits) => {
  for (const { events } of commits) {
    for (const event of events) {
      if (event.type === "more_budget" && event.budget) {
        const {
          budget: key,
          usd: raisedUsd = 0,
          tokens: raisedTokens = 0,
          minutes: raisedMinutes = 0,
        } = event;
        await raiseLedgers(tx, [{ key, raisedUsd, raisedTokens, raisedMinutes, accepted: 0 }]);
      } else if (event.type === "allow" && event.budget) {
        await raiseLedgers(tx, [{ key: ledgerKeys.lasting(event.budget), ...noRaise, accepted: 1 }]);
      }
    }
  }
};

/** Takes back what people have added to a project's budget today. Returns whether there was anything. */
export async function clearRaise({ db }: Store, projectId: number): Promise<boolean> {
  const where = { key: ledgerKeys.projectDay(projectId, new Date()), NOT: { AND: [noRaise] } };
  return (await db.prisma.ledger.updateMany({ where, data: noRaise })).count > 0;
}
