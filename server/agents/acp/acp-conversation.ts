import type { Store } from "../../store/store.ts";
import type { AgentOutcome, AgentTask } from "../agent-task.ts";
import type { Conversation } from "../conversation.ts";
import type { ProgramAgent } from "../list-agents.ts";
import { loadPriceList } from "../pricing.ts";
import { setbackOfError } from "../setback.ts";
import { type AgentConnection, connectAgent } from "./connect-agent.ts";
import { Listener } from "./listener.ts";
import { BrokenSession, clearFailures, countFailure } from "./open-session.ts";
import { prepareSession } from "./prepare-session.ts";
import { promptOf } from "./prompt-of.ts";
import { openReportTool } from "./report-tool.ts";
import { takeTurn } from "./take-turn.ts";
import { Transcript } from "./transcript.ts";
import { UsageMeter } from "./usage-meter.ts";

const howToReport =
  "Call the `submit_result` tool with it, or else end your message with it in a fenced `json` block.";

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
    listener.onWork = connection.reachedModel;
    const { traits, session, acceptsSteering, acceptsImages } = await prepareSession(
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
      traits,
      model,
      continued,
      hasPlugin: listener.loadedPlugins.size > 0,
      totals: row,
      priceList: (traits || model) && !agent.price ? await loadPriceList() : undefined,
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
    const parts = {
      connection,
      listener,
      meter,
      tool,
      task,
      acceptsSteering,
      acceptsImages,
      sessionId: row.sessionId,
    };
    const outcome = await use({
      howToReport,
      remembers: continued && !(task.resumed && traits?.forgetsCancelledTurn),
      say(text, delivery, images) {
        const transcript = new Transcript((entry) => task.log(entry), task.mask);
        transcripts.push(transcript);
        listener.turn = { transcript, traits };
        return takeTurn(parts, transcript, promptOf({ text, images }, acceptsImages), delivery);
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
