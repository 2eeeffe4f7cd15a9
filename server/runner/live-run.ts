import { once } from "node:events";
import { Mutex } from "async-mutex";
import type { Question, RunInput } from "../engine/events.ts";
import { type PermissionRequest, summarize } from "../engine/permission.ts";
import type { Progress } from "../engine/state.ts";
import type { SpentBudget } from "../spending/budgets.ts";
import type { FlowRunHead } from "../store/flow-run.ts";
import { quoteLines } from "../text/quoting.ts";
import { shorten } from "../text/shorten.ts";
import type { RunJob } from "./jobs.ts";
import { Mailbox } from "./mailbox.ts";
import type { Report } from "./report.ts";
import { priorities, type Slots } from "./slots.ts";
import { WorkClock } from "./work-clock.ts";

/** Why a run was ended from outside. A cancelled one has nothing to report. */
export type Interruption =
  | { type: "cancelled" }
  | { type: "timeout" }
  | { type: "budget"; spent: SpentBudget & { shared: boolean } }
  | { type: "released" };

export type RunHost = { slots: Slots; report: Report; onChange(): void };

type Settled = Omit<NonNullable<Progress["settled"]>, "wait" | "seq" | "by">;

// An agent that waits takes hundreds of megabytes. After this it is ended, and its card resumes it.
const HOLD_AGENT_MS = 10 * 60_000;

/** A run in this process: its slot, its clock, its open permission request, and the means to end it. */
export class LiveRun {
  readonly job: RunJob;
  readonly clock: WorkClock;
  readonly mailbox: Mailbox;
  /** False while it waits for a person, or for a rate limit to reset. */
  working = true;
  /** True while it prepares its workspace, which takes no slot. */
  settingUp = false;
  /** What people have to tell its agent, until the next prompt takes it. */
  readonly inbox: string[] = [];
  readonly #host: RunHost;
  readonly #abort = new AbortController();
  readonly #asking = new Mutex();
  #freeSlot: (() => void) | undefined;
  #decide: ((settled: Settled) => void) | undefined;
  #waitId: number | undefined;
  #settled: Progress["settled"];

  constructor(host: RunHost, job: RunJob, timeoutMs: number) {
    this.#host = host;
    this.job = job;
    this.mailbox = new Mailbox(job.flowRun);
    this.clock = new WorkClock(timeoutMs, () => this.interrupt({ type: "timeout" }));
    const decided = job.role === "step" ? job.flowRun.state.run?.decided : undefined;
    if (decided) this.#passOnReason(decided.request, decided.reason);
  }

  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  get interruption(): Interruption | undefined {
    return this.signal.reason;
  }

  interrupt(why: Interruption): void {
    this.#abort.abort(why);
  }

  /** Follows what has been committed: a stop, a message, or the answer to its permission request. */
  catchUp(head: FlowRunHead): void {
    const { version, state } = head;
    const { flowRun, runId } = this.job;
    if (version < flowRun.version) return;
    const owns = state.run?.id === runId ? state.run.phase !== "parked" : state.wait?.proposer === runId;
    if (!owns) this.interrupt({ type: "cancelled" });
    else if ((state.settled?.seq ?? 0) > (this.#settled?.seq ?? 0)) this.#settled = state.settled;
    this.#checkAnswer();
    this.mailbox.update(head);
  }

  #checkAnswer(): void {
    if (this.#settled && this.#settled.wait === this.#waitId) this.#decide?.(this.#settled);
  }

  async takeSlot(priority: number): Promise<void> {
    this.#freeSlot = await this.#host.slots.take(priority, this.signal);
  }

  freeSlot(): void {
    this.#freeSlot?.();
  }

  setUp<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#host.slots.setUp(() => {
      this.settingUp = true;
      this.#host.onChange();
      return work().finally(() => {
        this.settingUp = false;
      });
    }, this.signal);
  }

  async idly<Result>(waiting: Promise<Result>): Promise<Result> {
    this.working = false;
    this.#host.onChange();
    try {
      return await waiting;
    } finally {
      this.working = true;
    }
  }

  /** Requests that arrive together become cards one after another. An earlier one may make `needsNoCard` true. */
  askPermission(request: PermissionRequest, needsNoCard?: () => Promise<boolean>): Promise<boolean> {
    return this.#asking
      .runExclusive(async () => (await needsNoCard?.()) || this.#askPermission(request))
      .catch(() => false);
  }

  async askQuestion(question: Question): Promise<string | undefined> {
    const input = { type: "question_asked", run_id: this.job.runId, ...question } as const;
    const settled = await this.#asking.runExclusive(() => this.#ask(input)).catch(() => undefined);
    return settled?.answer;
  }

  #passOnReason(request: PermissionRequest, reason: string | undefined): void {
    if (!reason?.trim()) return;
    const asked = quoteLines(shorten(summarize(request), 1000));
    this.inbox.push(
      `A person denied this request of yours:\n\n${asked}\n\nDo not repeat it. Their reason, which you should follow:\n\n${reason}`,
    );
  }

  async #askPermission(request: PermissionRequest): Promise<boolean> {
    const settled = await this.#ask({ type: "permission_asked", run_id: this.job.runId, request });
    this.#passOnReason(request, settled?.reason);
    return settled?.action === "allow";
  }

  /** Opens a card, and waits for it without a slot. Undefined if the run ends first. */
  async #ask(input: RunInput): Promise<Settled | undefined> {
    this.signal.throwIfAborted();
    this.#waitId = undefined;
    const decided = new Promise<Settled>((resolve) => {
      this.#decide = resolve;
    });
    const { flowRun, events, effects } = await this.#host.report(this.job.flowRun.id, input);
    const known = effects.find((effect) => effect.type === "decide");
    if (known) return { action: known.allowed ? "allow" : "deny" };
    if (events.length === 0 || !flowRun.state.wait) return undefined;
    this.#waitId = flowRun.state.wait.id;
    this.#checkAnswer();

    this.signal.throwIfAborted();
    this.clock.pause();
    this.#freeSlot?.();
    const release = setTimeout(() => this.interrupt({ type: "released" }), HOLD_AGENT_MS);
    const settled = new AbortController();
    const aborted = once(this.signal, "abort", { signal: settled.signal }).then(
      () => undefined,
      () => undefined,
    );
    const outcome = await this.idly(Promise.race([decided, aborted]));
    settled.abort();
    clearTimeout(release);
    await this.takeSlot(priorities.allowed);
    this.clock.run();
    return outcome;
  }

  /** Lets go of all that it holds. */
  finish(): void {
    this.interrupt({ type: "cancelled" });
    this.clock.pause();
    this.#freeSlot?.();
  }
}
