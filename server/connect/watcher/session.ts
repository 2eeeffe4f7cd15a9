import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import type { AskReply, ListenReply, Request } from "../../terminal/protocol.ts";
import { withoutMiddle } from "../../text/shorten.ts";
import { type Connection, callServer } from "../connection.ts";
import { secondsAway, type Terminal } from "./terminal.ts";

export type Outcome = Extract<AskReply, { by: string }>;
type Report = { state: "working" | "idle"; prompt?: string; last_words?: string };

const POLL_SECONDS = 15;
const RETRY_MS = 1000;
/** With a token that has expired, or over the rate limit, trying again soon would not help. */
const REJECTED_RETRY_MS = 30_000;
const MAX_TEXT = 20_000;

/** The server will never take this request as it is. */
const isRefused = (status?: number) => status === 400 || status === 413;
const tooLarge: Request = { kind: "notice", text: "its request is too large for a card." };

/** One conversation in a terminal, as the board sees it. No method throws because of the server. */
export class Session {
  readonly id: string;
  readonly folder: string;
  readonly terminal: Terminal;
  readonly connection: () => Connection;
  #ended = new AbortController();
  #latest: Report = { state: "working" };
  #branch: string | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #waitingReport = false;
  /** The open requests, each with the key that its agent knows it by. */
  #requests = new Map<AbortController, string>();
  #listener: AbortController | undefined;
  /** Messages that the agent has, and of which the server may not know that yet. */
  #received = new Set<number>();

  constructor(id: string, folder: string, terminal: Terminal, connection: () => Connection) {
    this.id = id;
    this.folder = folder;
    this.terminal = terminal;
    this.connection = connection;
  }

  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  get isWorking(): boolean {
    return this.#latest.state === "working";
  }

  get isIdle(): boolean {
    return !this.isWorking && this.#requests.size === 0;
  }

  working(prompt?: string): void {
    this.#latest = { state: "working", prompt: this.#latest.prompt ?? prompt?.slice(0, MAX_TEXT) };
    this.report();
  }

  idle(lastWords?: string | null): void {
    const last_words = withoutMiddle(lastWords ?? "", MAX_TEXT);
    this.#latest = { state: "idle", prompt: this.#latest.prompt, last_words };
    this.report();
  }

  /** Sends the latest state, which also tells the server that the session is still open. */
  report(): void {
    if (this.#waitingReport) return;
    this.#waitingReport = true;
    void this.#inTurn(async () => {
      this.#branch = await branchOf(this.folder);
      this.#waitingReport = false;
      const received = [...this.#received];
      const sent = await this.#call("/report", {
        ...this.#latest,
        received,
        away: secondsAway(this.terminal),
      });
      if (sent?.reply) for (const id of received) this.#received.delete(id);
    });
  }

  /**
   * Raises one card after the other, and resolves to their outcomes. It resolves to undefined where the terminal must
   * answer. A server that is down gets the card when it is back, unless `retry` is false.
   */
  async ask(key: string, requests: Request[], signal: AbortSignal, retry = true) {
    const open = new AbortController();
    this.#requests.set(open, key);
    try {
      const outcomes: Outcome[] = [];
      for (const request of requests) {
        const outcome = await this.#poll(request, AbortSignal.any([signal, open.signal, this.ended]), retry);
        if (!outcome) return undefined;
        outcomes.push(outcome);
      }
      return outcomes;
    } finally {
      this.#requests.delete(open);
    }
  }

  /** Raises a card that says to answer in the terminal. */
  notify(key: string, text: string, signal = this.ended): void {
    void this.ask(key, [{ kind: "notice", text: withoutMiddle(text, MAX_TEXT) }], signal);
  }

  /** The terminal has answered these requests. */
  withdraw(matches: (key: string) => boolean = () => true): void {
    for (const [open, key] of this.#requests) if (matches(key)) open.abort();
  }

  async #poll(request: Request, signal: AbortSignal, retry: boolean): Promise<Outcome | undefined> {
    const request_id = randomUUID();
    const send = (wait: number, limit?: AbortSignal) =>
      this.#call<AskReply>("/ask", { request_id, request, wait, away: secondsAway(this.terminal) }, limit);
    let sent = await (retry
      ? this.#inTurn(async () => (signal.aborted ? undefined : send(0)))
      : send(0, AbortSignal.timeout(RETRY_MS)));
    let wasCutOff = false;
    while (!signal.aborted && (sent?.reply || retry)) {
      const { status, reply } = sent ?? {};
      if (reply && "by" in reply) return reply;
      // The server drops a card that nobody polls for, as while a laptop sleeps.
      if (reply?.status === "withdrawn") return wasCutOff ? this.#poll(request, signal, retry) : undefined;
      if (isRefused(status) && request.kind !== "notice") return this.#poll(tooLarge, signal, retry);
      wasCutOff = !reply;
      if (wasCutOff) await pause(signal, status);
      sent = await send(wasCutOff ? 0 : POLL_SECONDS, signal);
    }
    void this.#clearCard(request_id);
    return undefined;
  }

  async #clearCard(request_id: string): Promise<void> {
    while (!this.ended.aborted) {
      const sent = await this.#call("/withdraw", { request_id });
      if (sent && sent.status < 429) return;
      await pause(this.ended, sent?.status);
    }
  }

  /** Resolves to the next messages from the board, once the session is idle. A later call replaces this one. */
  async nextMessage(signal: AbortSignal): Promise<string | undefined> {
    this.#listener?.abort();
    this.#listener = new AbortController();
    const listening = AbortSignal.any([signal, this.#listener.signal, this.ended]);
    while (!listening.aborted) {
      await this.#queue;
      const body = { wait: POLL_SECONDS, received: [...this.#received] };
      const sent = this.isIdle ? await this.#call<ListenReply>("/listen", body, listening) : undefined;
      const messages = sent?.reply?.messages ?? [];
      if (messages.length > 0 && !listening.aborted) {
        for (const { id } of messages) this.#received.add(id);
        this.report();
        return messages.map(({ text }) => text).join("\n\n");
      }
      await pause(listening, sent?.status);
    }
    return undefined;
  }

  async end(): Promise<void> {
    this.#ended.abort();
    await this.#inTurn(() => this.#call("/end", {}));
  }

  /** A call that arrived after a later one could bring back a card, or the whole session. */
  #inTurn<Result>(call: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(call);
    this.#queue = result;
    return result;
  }

  async #call<Reply>(path: string, body: object, signal?: AbortSignal) {
    const connection = this.connection();
    const { id, folder } = this;
    const session = { id, agent: connection.agent, folder, branch: this.#branch, machine: hostname() };
    return callServer<Reply>(connection, path, { session, ...body }, { signal }).catch(() => undefined);
  }
}

function pause(signal: AbortSignal, status = 0): Promise<void> {
  const ms = [401, 403, 429].includes(status) ? REJECTED_RETRY_MS : RETRY_MS;
  return delay(ms, undefined, { signal }).catch(() => {});
}

function branchOf(cwd: string): Promise<string | undefined> {
  return promisify(execFile)("git", ["branch", "--show-current"], { cwd, timeout: 2000 }).then(
    ({ stdout }) => stdout.trim() || undefined,
    () => undefined,
  );
}
