import { setImmediate as nextTick } from "node:timers/promises";
import * as acp from "@agentclientprotocol/sdk/unstable";
import type { Store } from "../../store/store.ts";
import type { AgentTask } from "../agent-task.ts";
import type { Conversation, Turn } from "../conversation.ts";
import type { KnownAgent } from "../known/known-agent.ts";
import type { ProgramAgent } from "../list-agents.ts";
import { decidePermission, permissionReply } from "../permissions/decide-permission.ts";
import { type AgentConnection, connectAgent } from "./connect-agent.ts";
import { prepareSession } from "./prepare-session.ts";
import { openReportTool, type ReportTool } from "./report-tool.ts";
import { Transcript } from "./transcript.ts";
import { UsageMeter } from "./usage-meter.ts";

const howToReport =
  "Call the `submit_result` tool with it, or else end your message with it in a fenced `json` block.";

const unfinished: Record<string, string> = {
  max_tokens: "The agent reached its token limit before it finished.",
  max_turn_requests: "The agent reached its limit of model requests for one turn before it finished.",
  refusal: "The agent's model refused to go on.",
  cancelled: "The agent cancelled its own turn.",
};

/** The turn under way, if there is one. */
type Now = { turn?: { transcript: Transcript; meter: UsageMeter; known: KnownAgent | undefined } };

/** Starts an agent in the right session, lends it to `use`, and then ends its whole process tree. */
export async function withAcpConversation<Result>(
  store: Store,
  agent: ProgramAgent,
  task: AgentTask<unknown>,
  use: (conversation: Conversation) => Promise<Result>,
): Promise<Result> {
  const now: Now = {};
  const tool = await openReportTool(task.reportSchema);
  let connection: AgentConnection | undefined;
  try {
    connection = await connectAgent(store, agent, task, clientOf(task, now), [tool.port]);
    return await use(await beginConversation(store, agent, task, { connection, tool, now }));
  } finally {
    tool.close();
    await connection?.close();
  }
}

async function beginConversation(
  store: Store,
  agent: ProgramAgent,
  task: AgentTask<unknown>,
  { connection, tool, now }: { connection: AgentConnection; tool: ReportTool; now: Now },
): Promise<Conversation> {
  const { known, row } = await prepareSession(store, agent, task, connection, tool.mcpServer);
  const meter = new UsageMeter(known?.costRestarts ? 0 : row.totalUsd, (usage) => task.onUsage(usage));

  async function say(prompt: string): Promise<Turn> {
    const transcript = new Transcript((entry) => task.log(entry), task.mask);
    now.turn = { transcript, meter, known };
    let reply: acp.PromptResponse | undefined;
    try {
      reply = await promptOnce(connection, row.sessionId, prompt, task.signal);
    } finally {
      now.turn = undefined;
      // A prompt that was turned away at once has cost nothing, and must not make the cost unknown.
      if (reply || transcript.begun) meter.endTurn(reply?.usage?.totalTokens);
      const { totalUsd } = meter;
      if (totalUsd) await store.db.prisma.agentSession.update({ where: { id: row.id }, data: { totalUsd } });
    }
    task.signal.throwIfAborted();
    const { stopReason } = reply;
    const endedAtDenial = transcript.endsAtDenial;
    if (stopReason !== "end_turn" && !(stopReason === "cancelled" && endedAtDenial)) {
      throw new Error(unfinished[stopReason] ?? `The agent's turn ended with "${stopReason}".`);
    }
    return { message: transcript.finalMessage(), submitted: tool.takeSubmitted(), endedAtDenial };
  }

  return { say, howToReport };
}

/** It listens only during a turn, so that the replay of a loaded session is not taken for news. */
function clientOf(task: AgentTask<unknown>, now: Now): acp.ClientApp {
  return acp
    .client()
    .onNotification("session/update", ({ params: { update } }) => {
      if (update.sessionUpdate === "usage_update") now.turn?.meter.add(update);
      else now.turn?.transcript.add(update);
    })
    .onRequest("session/request_permission", async ({ params }) => {
      const { turn } = now;
      if (!turn || task.signal.aborted) return { outcome: { outcome: "cancelled" } };
      const allowed = await decidePermission(turn.transcript.addToolCall(params.toolCall), turn.known, task);
      turn.transcript.endsAtDenial = !allowed;
      return permissionReply(params.options, allowed && !task.signal.aborted);
    });
}

async function promptOnce(connection: AgentConnection, sessionId: string, text: string, signal: AbortSignal) {
  const cancel = () => connection.notify("session/cancel", { sessionId }).catch(() => {});
  signal.addEventListener("abort", cancel);
  try {
    return await connection.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
  } finally {
    signal.removeEventListener("abort", cancel);
    // The library can deliver a reply ahead of the updates that came just before it.
    await nextTick();
  }
}
