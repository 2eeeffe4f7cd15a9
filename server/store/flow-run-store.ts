import { EventEmitter } from "node:events";
import { setImmediate, setTimeout } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { Actor, Input, Stamp } from "../engine/events.ts";
import { type Applied, applyDispatches, applyStart, type Dispatch, type Start } from "./batch.ts";
import type { Database, SqlTransaction } from "./database.ts";
import { FlowCopies, type FlowCopy } from "./flow-copies.ts";
import { type Commit, type CommitHook, type FlowRun, type FlowRunHead, isBusy } from "./flow-run.ts";
import { IdBlocks } from "./id-blocks.ts";
import { wasCommitted } from "./postgres/was-committed.ts";
import {
  type FlowRunQuery,
  noSuchFlowRun,
  readHeads,
  readHeadsById,
  withOutcomes,
} from "./read-flow-runs.ts";
import { writeOtherPages } from "./step-counts.ts";
import { writeVisibility } from "./visibility.ts";
import { writeBacklog } from "./write-backlog.ts";
import { appendHistory, insertFlowRuns, takeFlowRunIds, updateFlowRuns } from "./write-commits.ts";

/** It gets its commit inside the transaction, where its id is known. */
type Starting = Start & { stamp: Stamp; commit?: Commit };

// Bounds how long one commit keeps a person's action, or the event loop, waiting.
const BATCH = 256;
const ASK_AGAIN_MS = 250;
const DEADLOCK = "40P01";

/**
 * The only way that a flow run changes. Inputs that are ready together go through the engine and into one
 * transaction, each guarded by its flow run's version; callers and listeners are told once it is on disk.
 */
export class FlowRunStore extends EventEmitter<{ committed: [Commit[]] }> {
  readonly copies: FlowCopies;
  readonly hooks: CommitHook[] = [writeBacklog, writeVisibility];
  readonly #db: Database;
  readonly #ids: IdBlocks;
  /** Only those with a run under way: a wait is a row and nothing else. */
  readonly #busy = new LRUCache<number, FlowRun>({ max: 1000 });
  readonly #dispatches: Dispatch[] = [];
  readonly #starts: Start[] = [];
  #draining: Promise<void> | undefined;
  #closing = false;

  constructor(db: Database) {
    super();
    // More parts of the server listen than the ten at which Node warns of a leak.
    this.setMaxListeners(0);
    this.#db = db;
    this.#ids = new IdBlocks(db.prisma);
    this.copies = new FlowCopies(db.prisma);
  }

  start(start: Omit<Start, "reply">): Promise<Commit | undefined> {
    return new Promise((resolve, reject) => {
      this.#starts.push({ ...start, reply: { resolve, reject } });
      this.#draining ??= this.#drain();
    });
  }

  /** An input that changes the arguments comes with the `copy` of the flow that is bound to them. */
  dispatch(id: number, input: Input, actor: Actor, copy?: FlowCopy): Promise<Commit> {
    return new Promise((resolve, reject) => {
      this.#dispatches.push({ id, input, actor, copy, reply: { resolve, reject } });
      this.#draining ??= this.#drain();
    });
  }

  heads(query: FlowRunQuery): Promise<FlowRunHead[]> {
    return readHeads({ db: this.#db, copies: this.copies, known: this.#busy }, query);
  }

  /** Those of these flow runs that exist, the oldest first. */
  headsById(ids: number[]): Promise<FlowRunHead[]> {
    return readHeadsById({ db: this.#db, copies: this.copies, known: this.#busy }, ids);
  }

  async head(id: number): Promise<FlowRunHead> {
    const [head] = await this.headsById([id]);
    if (!head) throw noSuchFlowRun(id);
    return head;
  }

  /** The flow runs above this one, the top one first. */
  above({ ancestors }: FlowRunHead): Promise<FlowRunHead[]> {
    return this.headsById(ancestors);
  }

  async read(id: number): Promise<FlowRun> {
    return withOutcomes(this.#db, await this.head(id));
  }

  /** Hands children to another run of their parent. */
  async moveChildren(ids: number[], parentRunId: number): Promise<void> {
    // Only integers go into the text.
    if (ids.length === 0) return;
    await this.#db.prisma.$executeRawUnsafe(
      `UPDATE "FlowRun" SET "parentRunId" = ${parentRunId}, "version" = "version" + 1 WHERE "id" IN (${ids})`,
    );
  }

  /** Resolves when nothing is left to commit. */
  async idle(): Promise<void> {
    await this.#draining;
  }

  async close(): Promise<void> {
    this.#closing = true;
    await this.idle();
  }

  async #drain(): Promise<void> {
    // Yielding lets requests and timers in, and lets the inputs of one turn of the event loop gather.
    for (await setImmediate(); this.#dispatches.length + this.#starts.length > 0; await setImmediate()) {
      const dispatches = this.#dispatches.splice(0, BATCH);
      const starts = this.#starts.splice(0, BATCH);
      try {
        await this.#commit(dispatches, starts);
      } catch (error) {
        for (const { id } of dispatches) this.#busy.delete(id);
        for (const { reply } of [...dispatches, ...starts]) reply.reject(error);
      }
    }
    this.#draining = undefined;
  }

  async #commit(dispatches: Dispatch[], starts: Start[]): Promise<void> {
    const byFlowRun = Map.groupBy(dispatches, ({ id }) => id);
    const fresh = await this.#readMissing([...byFlowRun.keys()]);
    let nextId = await this.#ids.take(dispatches.length + starts.length);
    const at = Date.now();
    const stamp = (actor: Actor): Stamp => ({ id: nextId++, at, actor });

    const applied: Applied[] = [];
    for (const [id, inputs] of byFlowRun) {
      const flowRun = fresh.get(id) ?? this.#busy.get(id);
      if (flowRun) applied.push(applyDispatches(flowRun, inputs, stamp));
      else for (const { reply } of inputs) reply.reject(noSuchFlowRun(id));
    }
    const begun: Starting[] = starts.map((start) => ({
      ...start,
      stamp: stamp(start.actor),
    }));
    const commits = await this.#write(
      applied.filter(({ events }) => events.length > 0),
      begun,
    );

    const written = new Set(commits);
    for (const { flowRun } of commits) {
      if (isBusy(flowRun.state)) this.#busy.set(flowRun.id, flowRun);
      else this.#busy.delete(flowRun.id);
    }
    for (const each of applied) {
      // A refusal stands only on a state that is known to be current: another process may have moved on.
      const stands = each.events.length > 0 ? written.has(each) : fresh.has(each.flowRun.id);
      if (stands) for (const reply of each.replies) reply();
      else {
        this.#busy.delete(each.flowRun.id);
        this.#dispatches.unshift(...each.dispatches);
      }
    }
    for (const { reply, commit } of begun) reply.resolve(commit && written.has(commit) ? commit : undefined);
    if (commits.length > 0) this.emit("committed", commits);
  }

  async #readMissing(ids: number[]): Promise<Map<number, FlowRun>> {
    const missing = ids.filter((id) => !this.#busy.has(id));
    if (missing.length === 0) return new Map();
    const heads = await this.headsById(missing);
    const flowRuns = await Promise.all(heads.map((head) => withOutcomes(this.#db, head)));
    return new Map(flowRuns.map((flowRun) => [flowRun.id, flowRun]));
  }

  async #write(changed: Applied[], starting: Starting[]): Promise<Commit[]> {
    if (changed.length + starting.length === 0) return [];
    let sent: Commit[] = [];
    let pagesStored = () => {};
    try {
      await this.#db.transaction(async (tx) => {
        // Statements run in the order in which they are sent, and PostgreSQL works while the next are prepared.
        const [inserted, updated] = await Promise.all([
          this.#insert(tx, starting),
          updateFlowRuns(tx, changed),
        ]);
        const commits = [...updated, ...inserted];
        [, pagesStored] = await Promise.all([
          appendHistory(tx, commits),
          writeOtherPages(tx, commits),
          this.#runHooks(tx, commits),
        ]);
        sent = commits;
      });
    } catch (error) {
      // Another process wanted some of the same rows, in another order.
      if ((error as { code?: string }).code === DEADLOCK) return this.#write(changed, starting);
      if (!(sent[0] && this.#db.dialect === "postgres" && (await this.#learnOutcome(sent[0])))) throw error;
    }
    pagesStored();
    return sent;
  }

  async #insert(tx: SqlTransaction, starting: Starting[]): Promise<Commit[]> {
    const ids = await takeFlowRunIds(tx, this.#db.dialect, starting.length);
    const begun = starting.map((start, index) => {
      start.commit = applyStart(start, ids[index] as number, start.stamp);
      return { commit: start.commit, key: start.key };
    });
    return insertFlowRuns(tx, begun);
  }

  async #runHooks(tx: SqlTransaction, commits: Commit[]): Promise<void> {
    for (const hook of this.hooks) await hook(tx, commits);
  }

  /** A connection that is cut during COMMIT leaves its outcome open. Nothing else is safe to do until it is known. */
  async #learnOutcome(commit: Commit): Promise<boolean> {
    for (;;) {
      try {
        return await wasCommitted(this.#db, commit);
      } catch (error) {
        if (this.#closing) throw error;
        await setTimeout(ASK_AGAIN_MS);
      }
    }
  }
}
