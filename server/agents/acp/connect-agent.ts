import { Readable, Writable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import * as acp from "@agentclientprotocol/sdk/unstable";
import { widen } from "../../processes/boundary.ts";
import { describeExit, startProcess } from "../../processes/start-process.ts";
import type { Store } from "../../store/store.ts";
import { agentBoundary } from "../access/agent-boundary.ts";
import { taskBoundary } from "../access/task-boundary.ts";
import type { AgentTask } from "../agent-task.ts";
import type { ProgramAgent } from "../list-agents.ts";
import { locateFiles } from "./locate-files.ts";
import { watchRefusals } from "./refusal-watch.ts";

/** Seconds to answer. A session may have MCP servers to start, and a turn has the step's own timeout. */
const timeouts: Record<string, number> = { initialize: 30, "session/prompt": Number.POSITIVE_INFINITY };
const DEFAULT_TIMEOUT_S = 60;

export type AgentConnection = {
  /** Rejects, with the reason in words, if the program ends or stays silent or the run is stopped. */
  request: acp.ClientContext["request"];
  notify: acp.ClientContext["notify"];
  /** From now on, a refused host is no reason to give up on it. */
  reachedModel(): void;
  /** Resolves when the whole process tree has ended. */
  close(): Promise<void>;
};

/** Starts an agent's program, and speaks ACP to it over its standard input and output. */
export async function connectAgent(
  store: Store,
  agent: ProgramAgent,
  task: AgentTask<unknown>,
  client: acp.ClientApp,
  /** The server's loopback ports that it needs. */
  ports: number[] = [],
): Promise<AgentConnection> {
  const { cwd, flowRunId } = task;
  const command = locateFiles(agent.command, [store.dataDir, cwd, task.projectDir ?? cwd, process.cwd()]);
  const base = widen(taskBoundary(store, task), {
    // Only the scripted agent may do without a sandbox, even in the demo's project.
    sandbox: task.demo && agent.kind === "demo" ? "optional" : "required",
    hosts: ports.map((port) => `127.0.0.1:${port}`),
    nests: Boolean(agent.known?.sandboxedMode && agent.known.sandboxedMode === agent.known.mode?.(task)),
  });
  const stored = await store.db.prisma.agentSession.findMany({ where: { flowRunId, agent: agent.name } });
  const sessions = stored.map(({ sessionId }) => sessionId);
  let stuck: string | undefined;
  const refusals = watchRefusals(base, ports, (why) => {
    stuck = why;
    connection.close();
  });
  const start = { command, cwd, flowRunId, sessions, adviser: task.adviser };
  const { boundary, release } = agentBoundary(widen(base, agent.known ? {} : refusals.hooks), agent, start);
  const starting = startProcess(boundary, { command, cwd, env: task.env });
  starting
    .then(({ exited }) => exited)
    .then(release, release)
    .catch(() => {});
  const child = await starting;

  let printed = "";
  const keep = (text: string) => {
    printed = (printed + text).slice(-1000);
  };
  const lastWords = () => printed.trim() && ` It last printed: ${stripVTControlCharacters(printed).trim()}`;
  Readable.from(task.mask.pieces(child.stderr.setEncoding("utf8"))).on("data", (text: string) => {
    keep(text);
    // Some print a stack trace when their input ends, which would make a good run look like a crash.
    if (!child.stdin.writableEnded) task.log({ type: "stderr", text });
  });

  let speaksAcp = false;
  const output = (Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>).pipeThrough(
    new TransformStream<Uint8Array, Uint8Array>({
      transform(bytes, next) {
        if (!speaksAcp) keep(task.mask.text(Buffer.from(bytes).toString()));
        next.enqueue(bytes);
      },
    }),
  );
  // Two streams, so that a banner is skipped, and not answered with a parse error that might upset the agent.
  const { readable } = acp.ndJsonStream(new WritableStream(), output);
  const { writable } = acp.ndJsonStream(Writable.toWeb(child.stdin), new ReadableStream());
  const connection = client.connect({ readable, writable });

  const exitWithin = (ms: number) => Promise.race([child.exited, delay(ms, undefined, { ref: false })]);
  // What it wrote last is still to be read, and a process that it left behind may hold the pipe open.
  const closeSoon = (ms: number) => () => setTimeout(() => connection.close(), ms).unref();
  child.exited.then(closeSoon(1000), closeSoon(0));
  // A moment for the agent to take in the cancellation, and say what it has spent.
  const stop = closeSoon(500);
  task.signal.addEventListener("abort", stop);

  async function request(method: string, params: unknown) {
    task.signal.throwIfAborted();
    if (method === "session/prompt") refusals.begin();
    const seconds = timeouts[method] ?? DEFAULT_TIMEOUT_S;
    let silent = false;
    const giveUp = () => {
      silent = true;
      connection.close();
    };
    const timer = Number.isFinite(seconds) ? setTimeout(giveUp, seconds * 1000) : undefined;
    try {
      const response = await connection.agent.request(method, params);
      if (!speaksAcp) printed = "";
      speaksAcp = true;
      return response;
    } catch (error) {
      if (error instanceof acp.RequestError || task.signal.aborted) throw error;
      if (error instanceof acp.MessageTooLargeError) {
        throw new Error(`The agent "${agent.name}" sent a message that is too large. ${error.message}.`);
      }
      if (stuck) throw new Error(`The agent "${agent.name}" ${stuck}.${lastWords()}`);
      const when = method === "session/prompt" ? "in the middle of its turn" : "while it was starting";
      const exit = silent ? undefined : await exitWithin(2000);
      const what = silent ? `gave no answer for ${seconds} s` : exit ? "exited" : "closed its output";
      const how = exit ? ` (${describeExit(exit)})` : "";
      const hint = speaksAcp ? "" : ` Check that \`${agent.command[0]}\` runs an ACP agent.`;
      throw new Error(`The agent "${agent.name}" ${what} ${when}${how}.${hint}${lastWords()}`);
    } finally {
      clearTimeout(timer);
    }
  }

  return {
    request: request as AgentConnection["request"],
    notify: connection.agent.notify.bind(connection.agent),
    reachedModel: refusals.end,
    async close() {
      refusals.end();
      task.signal.removeEventListener("abort", stop);
      // The end of its input lets an agent save the session, which the next step continues.
      child.stdin.end();
      if (!connection.signal.aborted && !task.signal.aborted) await exitWithin(1500).catch(() => {});
      await child.stop();
      connection.close();
    },
  };
}
