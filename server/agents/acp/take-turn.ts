import { setImmediate as nextTick } from "node:timers/promises";
import type { ContentBlock, PromptResponse } from "@agentclientprotocol/sdk/unstable";
import { z } from "zod";
import { parseJsonAs } from "../../text/parse-json-as.ts";
import type { AgentTask, Delivery } from "../agent-task.ts";
import type { Turn } from "../conversation.ts";
import { lastJsonBlock } from "../json-block.ts";
import type { AgentConnection } from "./connect-agent.ts";
import type { Listener } from "./listener.ts";
import type { ReportTool } from "./report-tool.ts";
import { steerTurn } from "./steering.ts";
import type { Transcript } from "./transcript.ts";
import type { UsageMeter } from "./usage-meter.ts";

const unfinished: Record<string, string> = {
  max_tokens: "The agent reached its token limit before it finished.",
  max_turn_requests: "The agent reached its limit of model requests for one turn before it finished.",
  refusal: "The agent's model refused to go on.",
  cancelled: "The agent cancelled its own turn.",
};

/** How long a turn with no report waits for updates that come after its end. */
const LATE_MS = 400;
const CANCEL_AGAIN_MS = 2000;

type Parts = {
  connection: AgentConnection;
  listener: Listener;
  meter: UsageMeter;
  tool: ReportTool;
  task: AgentTask<unknown>;
  acceptsSteering: boolean;
  acceptsImages: boolean;
  sessionId: string;
};

/** Sends one prompt, and follows the turn to its end. */
export async function takeTurn(
  parts: Parts,
  transcript: Transcript,
  prompt: ContentBlock[],
  delivery?: Delivery,
): Promise<Turn> {
  const { connection, listener, meter, tool, sessionId } = parts;
  const { signal } = parts.task;
  const cancel = () => connection.notify("session/cancel", { sessionId }).catch(() => {});
  signal.addEventListener("abort", cancel);
  let interrupted = false;
  /** If it was interrupted in a tool call: how many calls had completed by then. */
  let completedBefore: number | undefined;
  const traits = listener.turn?.traits;
  let cancelAgain: NodeJS.Timeout | undefined;
  listener.onInterrupt = () => {
    interrupted = true;
    if (transcript.usesTool && !transcript.endsAtDenial) completedBefore = transcript.completedTools;
    void cancel();
    // An agent that is still starting its turn may miss it.
    cancelAgain = setInterval(cancel, CANCEL_AGAIN_MS);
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
    const replying = connection.request<PromptResponse>("session/prompt", { sessionId, prompt });
    if (!signal.aborted) delivery?.confirm();
    // The library can deliver a reply ahead of the updates that came just before it.
    reply = await replying.finally(nextTick);
    clearInterval(cancelAgain);
    listener.onInterrupt = undefined;
    await endSteering(reply.stopReason === "end_turn");
    await listener.quiet(LATE_MS, () => {
      submitted ??= tool.takeSubmitted();
      return signal.aborted || interrupted || submitted !== undefined || hasReport(transcript.finalMessage());
    });
  } finally {
    if (!reply) await endSteering(false);
    if (!reply && !transcript.begun && !signal.aborted) delivery?.retract();
    clearInterval(cancelAgain);
    signal.removeEventListener("abort", cancel);
    listener.turn = undefined;
    meter.endTurn(reply, transcript.begun);
  }
  signal.throwIfAborted();
  const { stopReason } = reply;
  const endedAtDenial = transcript.endsAtDenial || (traits?.endsTurnAtDenial && transcript.lastDenied);
  if (stopReason !== "end_turn" && !(stopReason === "cancelled" && (interrupted || endedAtDenial))) {
    throw new Error(unfinished[stopReason] ?? `The agent's turn ended with "${stopReason}".`);
  }
  submitted ??= tool.takeSubmitted();
  const forgotten =
    traits?.forgetsCancelledTurn &&
    stopReason === "cancelled" &&
    interrupted &&
    completedBefore !== transcript.completedTools;
  return { message: transcript.finalMessage(), submitted, endedAtDenial, interrupted, forgotten };
}

function hasReport(message: string): boolean {
  return parseJsonAs(z.unknown(), lastJsonBlock(message) ?? "") !== undefined;
}
