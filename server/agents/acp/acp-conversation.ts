import { setImmediate as nextTick } from "node:timers/promises";
import type { PromptResponse } from "@agentclientprotocol/sdk/unstable";
import type { Store } from "../../store/store.ts";
import type { AgentOutcome, AgentTask } from "../agent-task.ts";
import type { Conversation, Turn } from "../conversation.ts";
import { lastJsonBlock } from "../json-block.ts";
import type { ProgramAgent } from "../list-agents.ts";
import { loadPriceList } from "../pricing.ts";
import { setbackOfError } from "../setback.ts";
import { type AgentConnection, connectAgent } from "./connect-agent.ts";
import { Listener } from "./listener.ts";
import { BrokenSession, clearFailures, countFailure } from "./open-session.ts";
import { prepareSession } from "./prepare-session.ts";
import { openReportTool, type ReportTool } from "./report-tool.ts";
import { steerTurn } from "./steering.ts";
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

/** How long a turn with no report waits for updates that come after its end. */
const LATE_MS = 400;
const CANCEL_AGAIN_MS = 2000;

type Use<Report> = (conversation: Conversation) => Promise<AgentOutcome<Report>>;

/** Starts an agent in the right session, lends it to `use`, and then ends its whole process tree. */
export function withAcpConversation<Report>(
  store: Store,
  agent: ProgramAgent,
  task: AgentTask<unknown>,
  use: Use<Report>,
): Promise<AgentOutcome<Report>> {
  return converse(store, agent, task, use).catch((error) => {
    if (error instanceof BrokenSession) return converse(store, agent, task, use);
    throw error;
  });
}

async function converse<Report>(
  store: Store,
  agent: ProgramAgent,
  task: AgentTask<unknown>,
  use: Use<Report>,
) {
  const listener = new Listener(task);
  const tool = await openReportTool(task.reportSchema);
  let connection: AgentConnection | undefined;
  let saving = Promise.resolve();
  try {
    connection = await connectAgent(store, agent, task, listener.client, [tool.port]);
    const { known, session, steers } = await prepareSession(
      store,
      agent,
      task,
      connection,
      listener,
      tool.mcpServer,
    );
    const { row, options, continued } = session;
    const model = options.ofCategory("model")?.value.toString();
    const meter = new UsageMeter({
      ...agent,
      known,
      model,
      continued,
      hasPlugin: listener.heard.size > 0,
      totals: row,
      priceList: (known || model) && !agent.price ? await loadPriceList() : undefined,
      onUsage: (usage) => task.onUsage(usage),
      // At once, or after a crash of the server the same cost would be booked again.
      onTotals(data) {
        const where = { id: row.id, sessionId: row.sessionId };
        saving = saving
          .then(async () => void (await store.db.prisma.agentSession.updateMany({ where, data })))
          .catch((error) => store.logger.warn({ err: error }, "An agent's total cost could not be saved"));
      },
    });
    listener.meter = meter;

    const transcripts: Transcript[] = [];
    const parts = { connection, listener, meter, tool, task, steers, sessionId: row.sessionId };
    const outcome = await use({
      howToReport,
      continued,
      say(prompt, onSent) {
        const transcript = new Transcript((entry) => task.log(entry), task.mask);
        transcripts.push(transcript);
        listener.turn = { transcript, known };
        return takeTurn(parts, transcript, prompt, onSent);
      },
    });

    const worked = transcripts.some(({ usedTools, begun }) => usedTools || (begun && task.signal.aborted));
    if (worked || outcome.type === "report") await clearFailures(store, session);
    else if (outcome.type === "failed" && setbackOfError(new Error(outcome.error)).type === "other") {
      return { ...outcome, error: outcome.error + (await countFailure(store, session)) };
    }
    return outcome;
  } finally {
    tool.close();
    await connection?.close();
    await saving;
  }
}

type Parts = {
  connection: AgentConnection;
  listener: Listener;
  meter: UsageMeter;
  tool: ReportTool;
  task: AgentTask<unknown>;
  steers: boolean;
  sessionId: string;
};

async function takeTurn(
  parts: Parts,
  transcript: Transcript,
  text: string,
  onSent = () => {},
): Promise<Turn> {
  const { connection, listener, meter, tool, sessionId } = parts;
  const { signal } = parts.task;
  const cancel = () => connection.notify("session/cancel", { sessionId }).catch(() => {});
  signal.addEventListener("abort", cancel);
  let interrupted = false;
  let insisting: NodeJS.Timeout | undefined;
  listener.onInterrupt = () => {
    interrupted = true;
    void cancel();
    // An agent that is still starting its turn may miss it.
    insisting = setInterval(cancel, CANCEL_AGAIN_MS);
  };
  meter.beginTurn();
  let reply: PromptResponse | undefined;
  let submitted: unknown;
  const endSteering = steerTurn({
    ...parts,
    transcript,
    // A report that was made without the message does not count.
    onSteer() {
      tool.takeSubmitted();
      transcript.forgetMessage();
    },
  });
  try {
    const prompt = [{ type: "text" as const, text }];
    const replying = connection.request<PromptResponse>("session/prompt", { sessionId, prompt });
    if (!signal.aborted) setImmediate(onSent);
    // The library can deliver a reply ahead of the updates that came just before it.
    reply = await replying.finally(nextTick);
    clearInterval(insisting);
    listener.onInterrupt = undefined;
    await endSteering(reply.stopReason === "end_turn");
    await listener.quiet(LATE_MS, () => {
      submitted ??= tool.takeSubmitted();
      return signal.aborted || interrupted || submitted !== undefined || hasReport(transcript.finalMessage());
    });
  } finally {
    if (!reply) await endSteering(false);
    clearInterval(insisting);
    signal.removeEventListener("abort", cancel);
    listener.turn = undefined;
    meter.endTurn(reply, transcript.begun);
  }
  signal.throwIfAborted();
  const { stopReason } = reply;
  const endedAtDenial = transcript.endsAtDenial;
  if (stopReason !== "end_turn" && !(stopReason === "cancelled" && (interrupted || endedAtDenial))) {
    throw new Error(unfinished[stopReason] ?? `The agent's turn ended with "${stopReason}".`);
  }
  submitted ??= tool.takeSubmitted();
  return { message: transcript.finalMessage(), submitted, endedAtDenial, interrupted };
}

function hasReport(message: string): boolean {
  try {
    JSON.parse(lastJsonBlock(message) ?? "");
    return true;
  } catch {
    return false;
  }
}
