import { EventEmitter, once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import * as acp from "@agentclientprotocol/sdk/unstable";
import { z } from "zod";
import type { AgentTask } from "../agent-task.ts";
import type { AgentTraits } from "../known/known-agent.ts";
import { knownAgents } from "../known/known-agents.ts";
import { decidePermission, permissionReply } from "../permissions/decide-permission.ts";
import { fillForm } from "./fill-form.ts";
import type { Transcript } from "./transcript.ts";
import type { UsageMeter } from "./usage-meter.ts";

/** Receives what an agent sends. Text outside a turn is dropped, so a replayed session is not read as new. */
export class Listener {
  readonly client: acp.ClientApp;
  /** The `pluginReady` notifications that have come. */
  readonly loadedPlugins = new Set<string>();
  turn: { transcript: Transcript; traits: AgentTraits | undefined; interrupted?: boolean } | undefined;
  meter: UsageMeter | undefined;
  updates = 0;
  onInterrupt: (() => void) | undefined;
  /** Called when the agent uses a tool or asks for something, which shows that it has reached its model. */
  onWork: (() => void) | undefined;
  #openRequests = 0;
  readonly #answers = new EventEmitter();

  constructor(task: AgentTask<unknown>) {
    this.client = acp
      .client()
      .onNotification("session/update", ({ params: { update } }) => {
        this.updates++;
        if (this.turn && update.sessionUpdate === "tool_call") this.onWork?.();
        const usage =
          update.sessionUpdate === "agent_message_chunk" && this.turn?.traits?.usageInUpdate?.(update._meta);
        if (usage) this.meter?.addCall(usage);
        if (update.sessionUpdate !== "usage_update") this.turn?.transcript.add(update);
        else this.meter?.add(update, this.turn?.transcript.begun ?? false);
      })
      .onRequest("session/request_permission", ({ params }) => this.#decide(params, task))
      .onRequest("elicitation/create", ({ params }) => this.#fill(params, task));
    for (const { pluginReady, usageNews = {} } of knownAgents) {
      if (pluginReady)
        this.client.onNotification(pluginReady, z.unknown(), () => void this.loadedPlugins.add(pluginReady));
      for (const [method, read] of Object.entries(usageNews)) {
        this.client.onNotification(method, z.unknown(), ({ params }) => {
          // A fork of the agent may read the same notification differently.
          const news = (this.turn?.traits?.usageNews?.[method] ?? read)(params);
          if (news) this.meter?.addNews(news);
        });
      }
    }
  }

  async #decide(
    { toolCall, options }: acp.RequestPermissionRequest,
    task: AgentTask<unknown>,
  ): Promise<acp.RequestPermissionResponse> {
    const { turn } = this;
    if (!turn || turn.interrupted || task.signal.aborted) return { outcome: { outcome: "cancelled" } };
    const { transcript, traits } = turn;
    const call = transcript.addToolCall(toolCall);
    this.onWork?.();
    this.#openRequests++;
    // A request that comes before the agent has heard the reason would only raise another card.
    const deciding = task.inbox?.length
      ? Promise.resolve(false)
      : decidePermission(call, traits, task, transcript.takeLeadIn());
    const allowed = await deciding.finally(() => this.#openRequests--);
    this.#answers.emit("answer");
    transcript.endsAtDenial = !allowed;
    transcript.lastDenied = !allowed;
    // A reply has no room for a reason, and must arrive before the cancellation.
    if (!allowed && task.inbox?.length && this.#openRequests === 0)
      setImmediate(() => this.turn === turn && this.interrupt());
    return permissionReply(options, allowed && !task.signal.aborted);
  }

  async #fill(request: unknown, task: AgentTask<unknown>): Promise<acp.CreateElicitationResponse> {
    const { askQuestion } = task;
    if (!this.turn || this.turn.interrupted || task.signal.aborted) return { action: "cancel" };
    if (!askQuestion) return { action: "decline" };
    this.onWork?.();
    this.#openRequests++;
    return fillForm(request, askQuestion).finally(() => {
      this.#openRequests--;
      this.#answers.emit("answer");
    });
  }

  /** Ends the turn, so that the next prompt can give the agent a message, or the reason for a denial. */
  interrupt(): void {
    if (!this.turn || this.turn.interrupted) return;
    this.turn.interrupted = true;
    this.onInterrupt?.();
  }

  async requestsAnswered(signal: AbortSignal): Promise<void> {
    while (this.#openRequests > 0) await once(this.#answers, "answer", { signal });
  }

  /** Some agents reply first and send the updates afterwards. Waits for `ms` with none, ten times at most. */
  async quiet(ms: number, isEnough = () => false): Promise<void> {
    for (let round = 0, seen = -1; round < 10 && seen !== this.updates && !isEnough(); round++) {
      seen = this.updates;
      await delay(ms);
    }
  }
}
