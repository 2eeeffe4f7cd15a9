import type { AgentInput, Handler } from "../agents/connected-agent.ts";
import { connectedAgents } from "../agents/connected-agents.ts";
import type { Connection } from "../connection.ts";
import type { HookCall } from "../hook/tell-watcher.ts";
import { Session } from "./session.ts";
import { isOpen, terminalOf } from "./terminal.ts";

/** The open sessions of one connected agent. */
export class Sessions {
  #open = new Map<string, { session: Session; handle: Handler }>();
  #connection: () => Connection;

  constructor(connection: () => Connection) {
    this.#connection = connection;
  }

  get all(): Session[] {
    return [...this.#open.values()].map(({ session }) => session);
  }

  /** Resolves to the hook's reply. `gone` aborts when the hook no longer waits for one. */
  async handle(call: HookCall<AgentInput>, gone: AbortSignal): Promise<unknown> {
    const agent = connectedAgents[this.#connection().agent];
    const { session_id: id, cwd } = call.input;
    let known = this.#open.get(id);
    if (agent.isEnd(call.input)) return known && this.end(known.session);
    // A conversation can be resumed in another terminal.
    if (known && !isOpen(known.session.terminal)) {
      await this.end(known.session);
      known = this.#open.get(id);
    }
    if (!known) {
      // A script or an editor has no terminal, and nobody at it whose place the board could take.
      const terminal = agent.findTerminal ? agent.findTerminal(call) : terminalOf(call.pid);
      if (!terminal) return undefined;
      for (const earlier of this.all)
        if (earlier.terminal.pid === terminal.pid && earlier.isIdle) void this.end(earlier);
      const session = new Session(id, cwd, terminal, this.#connection);
      known = { session, handle: agent.follow(session, call) };
      this.#open.set(id, known);
    }
    return known.handle(call.input, gone);
  }

  end(session: Session): Promise<void> {
    this.#open.delete(session.id);
    return session.end();
  }
}
