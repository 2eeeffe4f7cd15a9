import { LRUCache } from "lru-cache";
import type { HistoryEvent } from "../engine/events.ts";
import { hasChildren, retriesOf } from "../engine/steps.ts";
import { addUsage, noUsage, type Usage } from "../engine/usage.ts";
import { findStep } from "../flows/find-step.ts";
import type { Core } from "../store/core.ts";
import type { FlowRunHead } from "../store/flow-run.ts";
import { type Amounts, costIn, ledgerKeys, readLedgers, spendOf } from "../store/ledger.ts";
import { readBriefHistories } from "../store/read-flow-runs.ts";
import { SET_UP } from "./signals.ts";
import { type Tally, tallyHistory } from "./tally.ts";

/** What Insights needs of one ended flow run. */
export type Digest = Tally & { head: FlowRunHead; usage: Map<string, Usage> };

// An ended flow run's history never changes, but a stopped run books its last spending a moment later.
const caches = new WeakMap<object, LRUCache<number, Digest>>();
const SETTLED_MS = 60_000;

export function lastEnded(core: Core, projectId: number, flow: string, take: number): Promise<FlowRunHead[]> {
  return core.flowRuns.heads({
    where: { flow, projectId, lane: "ended" },
    orderBy: [{ since: "desc" }, { id: "desc" }],
    take,
  });
}

export async function digestsOf(core: Core, heads: FlowRunHead[]): Promise<Digest[]> {
  const cache = caches.get(core.db) ?? new LRUCache<number, Digest>({ max: 200 });
  caches.set(core.db, cache);
  const digests: Digest[] = [];
  for (const head of heads) {
    const digest = cache.get(head.id) ?? (await readDigest(core, head));
    if (Date.now() - head.since > SETTLED_MS) cache.set(head.id, digest);
    digests.push(digest);
  }
  return digests;
}

async function readDigest({ db }: Core, head: FlowRunHead): Promise<Digest> {
  const { prisma } = db;
  const digest: Digest = { head, steps: new Map(), waits: [], usage: new Map() };
  const [history = []] = await readBriefHistories(prisma, { flowRunId: head.id });
  tallyHistory(digest, history, (id) => {
    const step = findStep(head.flow, id);
    return { retries: step ? retriesOf(step) : 0, asks: step?.kind === "ask" };
  });

  const book = (step: string, row: Amounts) => {
    // An agent that reported nothing at all has no tokens that could stand in for the cost.
    const usage = costIn(row.tokens > 0 ? row : { ...row, unpriced: 0 });
    digest.usage.set(step, addUsage(digest.usage.get(step) ?? noUsage, usage));
  };
  const setUpMs = (events: HistoryEvent[]) =>
    events.reduce((ms, event) => ms + (event.type === "set_up_ended" ? event.ms : 0), 0);
  const bookTime = (step: string, ms: number) => ms && book(step, spendOf({ ...noUsage, ms }));
  bookTime(SET_UP, setUpMs(history));
  const stepByRun = stepsByRun(history);
  for (const spend of await prisma.spend.findMany({ where: { flowRunId: head.id } })) {
    const step = stepByRun.get(spend.runId);
    if (step) book(step, spend);
  }

  for (const [parentRunId, id] of stepByRun) {
    const step = findStep(head.flow, id);
    if (!step || !hasChildren(step)) continue;
    const children = await prisma.flowRun.findMany({ where: { parentRunId }, select: { id: true } });
    const keys = children.map((child) => ledgerKeys.flowRun(child.id));
    for (const ledger of (await readLedgers(db, keys)).values()) book(id, ledger);
    for (const child of await readBriefHistories(prisma, { parentRunId })) {
      // A child's ledger has its set-up in it.
      bookTime(id, -setUpMs(child));
      bookTime(SET_UP, setUpMs(child));
      // Another flow has Insights of its own, while the items of `for_each` are this very step.
      if (step.kind !== "flow")
        tallyHistory(digest, child, () => ({ retries: step.retries, asks: step.kind === "ask" }));
    }
  }
  return digest;
}

function stepsByRun(history: HistoryEvent[]): Map<number, string> {
  return new Map(
    history.flatMap((event) =>
      "role" in event && event.role === "step" && "run_id" in event && event.run_id && event.step
        ? [[event.run_id, event.step]]
        : [],
    ),
  );
}
