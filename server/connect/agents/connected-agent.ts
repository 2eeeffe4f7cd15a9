import type { HookCall } from "../hook/tell-watcher.ts";
import type { Session } from "../watcher/session.ts";
import type { Terminal } from "../watcher/terminal.ts";

/** Every event of every agent has these. */
export type AgentInput = { session_id: string; cwd: string };

/** `print` goes to standard output. `wake` goes to standard error, with exit code 2. */
export type HookReply = { print: object } | { wake: string };

/** Takes one event. `gone` aborts when the hook no longer waits for the reply. */
export type Handler<Input = AgentInput, Reply = unknown> = {
  handle(input: Input, gone: AbortSignal): Promise<Reply | undefined>;
}["handle"];

/** A hook's fields in the settings, apart from its command. With `waits`, it waits for the watcher's reply. */
type Hook = { waits?: true; matcher?: string; [field: string]: unknown };

/** How to follow one agent in a person's own terminal. What the board says of it is in engine/terminal-agents.ts. */
export type ConnectedAgent<Input extends AgentInput = AgentInput, Reply = unknown> = {
  folder(env: NodeJS.ProcessEnv, home: string): string;
  /** The file in that folder that gets the hooks, or that is the plugin. */
  file: string;
  /** By event. An agent that has none takes a plugin. */
  hooks?: Record<string, Hook>;
  /** What is left for the user to do after `connect`. */
  nextStep: string;
  /** By default, the terminal of the process that ran the hook. */
  findTerminal?(call: HookCall<Input>): Terminal | undefined;
  isEnd(input: Input): boolean;
  /** Called once for each session, with its first event. The handler then gets that event too. */
  follow(session: Session, first: HookCall<Input>): Handler<Input, Reply>;
};

/** The events of Claude, Codex and Gemini have the same form. */
export type HookInput = AgentInput & {
  hook_event_name: string;
  prompt?: string;
  prompt_id?: string;
  /** Set inside a subagent. */
  agent_id?: string;
  tool_name?: string;
  tool_input?: Record<string, unknown>;
  last_assistant_message?: string | null;
};

export const isSessionEnd = (input: HookInput) => input.hook_event_name === "SessionEnd";
