import type { AgentSession } from "../../store/generated/sqlite/client.ts";
import type { SessionOptions } from "./session-options.ts";

/** `replaced` is the stored session that should have been continued, and could not be. */
export type Session = {
  row: AgentSession;
  options: SessionOptions;
  continued: boolean;
  replaced?: AgentSession;
};
