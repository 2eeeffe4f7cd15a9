import { setTimeout as delay } from "node:timers/promises";
import * as acp from "@agentclientprotocol/sdk/unstable";
import { z } from "zod";
import type { AgentTask } from "../agent-task.ts";
import type { KnownAgent } from "../known/known-agent.ts";
import { knownAgents } from "../known/known-agents.ts";
import { decidePermission, permissionReply } from "../permissions/decide-permission.ts";
import type { Transcript } from "./transcript.ts";
import type { UsageMeter } from "./usage-meter.ts";

/** Takes what an agent sends. Outside a turn it keeps nothing said, so that a replay is not taken for news. */
export class Listener {
  readonly client: acp.ClientApp;
  /** The `pluginReady` notifications that have come. */
  readonly heard = new Set<string>();
  turn: { transcript: Transcript; known: KnownAgent | undefined } | undefined;
  meter: UsageMeter | undefined;
  updates = 0;

  constructor(task: AgentTask<unknown>) {
    this.client = acp
      .client()
      .onNotification("session/update", ({ params: { update } }) => {
        this.updates++;
        if (update.sessionUpdate !== "usage_update") this.turn?.transcript.add(update);
        else this.meter?.add(update, this.turn?.transcript.begun ?? false);
      })
      .onRequest("session/request_permission", async ({ params }) => {
        const { turn } = this;
        if (!turn || task.signal.aborted) return { outcome: { outcome: "cancelled" } };
        const allowed = await decidePermission(
          turn.transcript.addToolCall(params.toolCall),
          turn.known,
          task,
        );
        turn.transcript.endsAtDenial = !allowed;
        return permissionReply(params.options, allowed && !task.signal.aborted);
      });
    for (const { pluginReady, usageNews = {} } of knownAgents) {
      if (pluginReady)
        this.client.onNotification(pluginReady, z.unknown(), () => void this.heard.add(pluginReady));
      for (const [method, read] of Object.entries(usageNews)) {
        this.client.onNotification(method, z.unknown(), ({ params }) => {
          const news = read(params);
          if (news) this.meter?.addNews(news);
        });
      }
    }
  }

  /** Some agents reply first and send the updates afterwards. Waits for `ms` with none, ten times at most. */
  async quiet(ms: number, isEnough = () => false): Promise<void> {
    for (let round = 0, seen = -1; round < 10 && seen !== this.updates && !isEnough(); round++) {
      seen = this.updates;
      await delay(ms);
    }
  }
}
