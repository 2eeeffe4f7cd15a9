import {
  type AgentCapabilities,
  type McpServer,
  type NewSessionResponse,
  RequestError,
} from "@agentclientprotocol/sdk/unstable";
import type { AgentSession } from "../../store/generated/sqlite/client.ts";
import type { Store } from "../../store/store.ts";
import type { AgentTask } from "../agent-task.ts";
import { setbackOfError } from "../setback.ts";
import type { AgentConnection } from "./connect-agent.ts";
import type { Session } from "./session.ts";
import { type OpenedSession, SessionOptions } from "./session-options.ts";
import { takeSnapshot } from "./session-rules.ts";

/** After this many runs in a row have failed in a session before any work, the next gets a new one. */
const MAX_FAILURES = 2;

type Peer = {
  name: string;
  connection: AgentConnection;
  capabilities: AgentCapabilities;
  params: { cwd: string; mcpServers: McpServer[]; _meta?: Record<string, unknown> };
};

/** The agent's program crashed or hung on its stored session. Started again, it gets a new one. */
export class BrokenSession extends Error {}

/** Continues the session that the task's `context` calls for, or starts one, and stores it before any prompt. */
export async function openSession(store: Store, task: AgentTask<unknown>, peer: Peer): Promise<Session> {
  const sessions = store.db.prisma.agentSession;
  const key = {
    flowRunId: task.flowRunId,
    agent: peer.name,
    ownRunId: task.context === "fresh" ? task.runId : 0,
  };
  const where = { flowRunId_agent_ownRunId: key };
  const stored = await sessions.findUnique({ where });
  const method = peer.capabilities.sessionCapabilities?.resume
    ? "session/resume"
    : peer.capabilities.loadSession && "session/load";
  const note = (text: string) => task.log({ type: "note", text: `${text}\n` });

  let replaced: AgentSession | undefined;
  if (
    stored &&
    (task.context === "shared" || task.followsUp || (task.resumed && stored.lastRunId === task.runId))
  ) {
    if (method) replaced = stored;
    if (!method) note(`The agent "${peer.name}" cannot continue a session, so this is a new one.`);
    else if ((stored.failures ?? 0) >= MAX_FAILURES) note("The session keeps failing, so this is a new one.");
    else {
      const opened = await peer.connection
        .request<OpenedSession | null>(method, { sessionId: stored.sessionId, ...peer.params })
        .then((reply) => reply ?? {})
        .catch(async (error) => {
          const setback = setbackOfError(error);
          const answered = error instanceof RequestError;
          // After a limit the session will open again. After a lapsed sign-in a new one fails too, and this one stays.
          if (task.signal.aborted || (answered && setback.type === "limit")) throw error;
          note(`The session could not be continued: ${setback.text}`);
          if (answered) return undefined;
          await sessions.update({ where, data: { failures: MAX_FAILURES } });
          throw new BrokenSession(setback.text);
        });
      if (opened) {
        const row = await sessions.update({ where, data: { lastRunId: task.runId } });
        return { row, options: new SessionOptions(peer.connection, row.sessionId, opened), continued: true };
      }
    }
  }

  const opened = await peer.connection.request<NewSessionResponse>("session/new", peer.params);
  if (replaced) {
    task.warn(
      `The agent "${peer.name}" could not continue its session, and began a new one without the conversation so far.`,
    );
  }
  const options = new SessionOptions(peer.connection, opened.sessionId, opened);
  const begun = {
    sessionId: opened.sessionId,
    lastRunId: task.runId,
    totalUsd: 0,
    totalTokens: null,
    failures: 0,
  };
  const create = { ...key, ...begun, snapshot: takeSnapshot(options) };
  return {
    row: await sessions.upsert({ where, create, update: begun }),
    options,
    continued: false,
    replaced,
  };
}

/** Counts a run that failed before any work, and returns what its error should add. */
export async function countFailure(store: Store, { row, replaced }: Session): Promise<string> {
  // A new session has failed too, so the old one was not the cause, and its conversation is kept.
  const { sessionId, totalUsd, totalTokens } = replaced ?? {};
  const failures = replaced ? 0 : (row.failures ?? 0) + 1;
  const data = { sessionId, totalUsd, totalTokens, failures };
  await store.db.prisma.agentSession.update({ where: { id: row.id }, data });
  return failures === MAX_FAILURES && row.ownRunId === 0 ? "\n\nA retry starts a new session." : "";
}

export async function clearFailures(store: Store, { row }: Session): Promise<void> {
  if (row.failures)
    await store.db.prisma.agentSession.update({ where: { id: row.id }, data: { failures: 0 } });
}
