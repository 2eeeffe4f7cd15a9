import { setTimeout } from "node:timers/promises";
import { COUNT_TO } from "./flows.ts";
import type { Random } from "./random.ts";
import type { Stage } from "./stage.ts";

const OPEN_AT_ONCE = 14;
const REPLY_MS = 30_000;

/** `status` is 0 where no reply came. Then, and after a 5xx, the action may have happened or not. */
export type SentAction = {
  flowRunId: number;
  action: string;
  body: Record<string, string | number>;
  status: number;
};

type Wait = { wait_id: number; cause: string; actions: string[]; proposal: { run_id: number } | null };
type Listed = {
  id: number;
  flow: string;
  messages: unknown[];
  needs_you: Wait | null;
  backlog: { held: boolean } | null;
};

/** Those who start flows, and answer, write, pause, take and stop, through whichever server is up. They note all that they were told. */
export class People {
  readonly actions: SentAction[] = [];
  /** Each acknowledged start's tag, with the id that it was given. */
  readonly starts = new Map<string, number>();
  /** The texts of the acknowledged messages. */
  readonly messages: string[] = [];
  /** The held flow runs whose release was acknowledged. */
  readonly released = new Set<number>();
  /** They start and stop nothing, and see the open flow runs to their end. */
  finishing = false;
  readonly #stage: Stage;
  readonly #random: Random;
  /** Until when each wait is left to its Proposer. */
  readonly #awaited = new Map<number, number>();
  readonly #landings: number[] = [];
  #serial = 0;

  constructor(stage: Stage, random: Random) {
    this.#stage = stage;
    this.#random = random;
  }

  async work(until: AbortSignal): Promise<void> {
    const pending = new Set<Promise<unknown>>();
    const begin = (task: Promise<unknown>) => {
      pending.add(task);
      void task.then(() => pending.delete(task));
    };
    while (!until.aborted) {
      await setTimeout(250);
      const [running, waiting, backlog] = await Promise.all(
        ["running", "waiting", "backlog"].map((status) => this.#list(status)),
      );
      if (!running || !waiting || !backlog || pending.size > 4 * OPEN_AT_ONCE) continue;
      const room = this.finishing
        ? 0
        : OPEN_AT_ONCE - running.length - waiting.length - backlog.length / 2 - pending.size;
      for (const { id, backlog: place } of backlog)
        if (place?.held && this.#random.chance(0.3)) begin(this.#release(id));
      for (let count = 0; count < Math.min(room, 4); count++) begin(this.#start(until));
      if (!this.finishing && running.length > 0 && this.#random.chance(0.08))
        begin(this.#act(this.#random.pick(running).id, "stop", {}));
      if (!this.finishing && running.length > 0 && this.#random.chance(0.15))
        begin(this.#act(this.#random.pick(running).id, "pause", {}));
      // The first agent of `talk` goes on only once it gets a message.
      for (const { id, flow, messages } of this.finishing ? running : [...running, ...waiting])
        if (flow === "talk" && messages.length < 2 && this.#random.chance(0.15))
          begin(this.#write(id, until));
      for (const { id, needs_you: wait } of waiting) {
        if (!wait || !this.#random.chance(0.6)) continue;
        begin(this.#settle(id, wait));
        // Someone else has the same card open.
        if (this.#random.chance(0.4)) begin(this.#settle(id, wait));
      }
    }
    await Promise.all(pending);
  }

  async #start(until: AbortSignal): Promise<void> {
    const tag = `t${++this.#serial}`;
    const flow = this.#random.pick([
      "gates",
      "gates",
      "count",
      "count",
      "fan",
      "agent",
      "talk",
      "landing",
      "landing",
    ]);
    const lands = flow === "landing";
    // A merge waits for its prerequisites' merges, which only this flow makes.
    const recent = (lands ? this.#landings : [...this.starts.values()]).slice(-10);
    const body = {
      flow,
      args: { tag },
      project: lands || this.#random.chance(0.15) ? "repository" : "plain",
      hold: this.#random.chance(0.1),
      after: this.#random.chance(0.25) ? recent.filter(() => this.#random.chance(0.2)) : [],
    };
    while (!until.aborted) {
      const { status, json } = await this.#send<{ id: number }>("/flow-runs", body, {
        "idempotency-key": tag,
      });
      if (status >= 400 && status < 500 && status !== 401)
        throw new Error(`A start was refused: ${JSON.stringify(json)}`);
      if (status === 200 && json && lands) this.#landings.push(json.id);
      if (status === 200 && json) return void this.starts.set(tag, json.id);
      await setTimeout(300);
    }
  }

  async #release(id: number): Promise<void> {
    if ((await this.#send(`/flow-runs/${id}/start`, {})).status === 200) this.released.add(id);
  }

  /** Like a start, a message is sent again with its key until a reply comes. */
  async #write(id: number, until: AbortSignal): Promise<void> {
    const text = `Message ${++this.#serial}.`;
    // It may have ended by then, and the message start a follow-up.
    if (!this.finishing && this.#random.chance(0.2)) await setTimeout(5000);
    while (!until.aborted) {
      const { status } = await this.#send(`/flow-runs/${id}/message`, { text }, { "idempotency-key": text });
      if (status === 200) return void this.messages.push(text);
      if (status === 413) return;
      await setTimeout(300);
    }
  }

  #settle(id: number, { wait_id, cause, actions, proposal }: Wait): Promise<void> {
    const random = this.#random;
    if (proposal) return this.#act(id, "take", { run_id: proposal.run_id });
    if (!this.finishing && random.chance(0.03)) return this.#act(id, "stop", { wait_id });
    if (!this.finishing && cause === "question" && random.chance(0.1)) return this.#propose(id, wait_id);
    if (cause === "question") return this.#act(id, "answer", { wait_id, answer: `answer ${++this.#serial}` });
    if (cause === "prerequisite") return this.#act(id, "allow", { wait_id });
    if (cause === "paused") return this.#act(id, "resume", { wait_id });
    if (cause === "run_limit") return this.#act(id, "more_runs", { wait_id, runs: COUNT_TO / 2 });
    if (cause === "permission") return this.#act(id, random.pick(["allow", "deny"]), { wait_id });
    // A step that failed may have lost its worktree to the full disk, and would fail for ever.
    const again = actions.includes("retry") && (cause === "interrupted" || random.chance(0.7));
    return this.#act(id, again ? "retry" : "stop", { wait_id });
  }

  #propose(id: number, wait_id: number): Promise<void> {
    this.#awaited.set(wait_id, Date.now() + 4000);
    return this.#act(id, "propose", { wait_id });
  }

  async #act(flowRunId: number, action: string, body: SentAction["body"]): Promise<void> {
    if (action === "answer" && (this.#awaited.get(Number(body.wait_id)) ?? 0) > Date.now()) return;
    const sent = { flowRunId, action, body, status: 0 };
    this.actions.push(sent);
    sent.status = (await this.#send(`/flow-runs/${flowRunId}/${action.replace("_", "-")}`, body)).status;
  }

  async #list(status: string): Promise<Listed[] | undefined> {
    return (await this.#send<{ items?: Listed[] }>(`/flow-runs?status=${status}&limit=100`)).json?.items;
  }

  async #send<Reply>(path: string, body?: object, headers = {}): Promise<{ status: number; json?: Reply }> {
    // Actions go to a paused server too, which hears them late.
    const up = this.#stage.players.filter(
      ({ url, program }) => url && program.ready && (body || !program.taken),
    );
    const servers = up.length > 0 ? up : this.#stage.players.filter(({ url }) => url);
    try {
      const reply = await fetch(`${this.#random.pick(servers).url}/api${path}`, {
        method: body ? "POST" : "GET",
        headers: {
          authorization: `Bearer ${this.#stage.token}`,
          "content-type": "application/json",
          ...headers,
        },
        body: JSON.stringify(body),
        signal: AbortSignal.timeout(body ? REPLY_MS : 3000),
      });
      return { status: reply.status, json: (await reply.json()) as Reply };
    } catch {
      return { status: 0 };
    }
  }
}
