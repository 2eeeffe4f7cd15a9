import type { Request } from "../../terminal/protocol.ts";
import type { Outcome, Session } from "../watcher/session.ts";
import { secondsAway, untilKeyPress } from "../watcher/terminal.ts";

const AWAY_SECONDS = 30;

/**
 * For a hook during which the agent shows no prompt. It holds the prompt back only while nobody types and the server
 * has the card. Otherwise it returns at once, and a notice stays until the next key press.
 */
export async function askWhileAway(
  session: Session,
  key: string,
  request: Request & { kind: "permission" },
  gone: AbortSignal,
): Promise<Outcome | undefined> {
  if ((secondsAway(session.terminal) ?? 0) >= AWAY_SECONDS) {
    const outcomes = await session.ask(key, [request], untilKeyPress(session.terminal, gone), false);
    if (outcomes) return outcomes[0];
  }
  session.notify(key, request.title, untilKeyPress(session.terminal, session.ended));
  return undefined;
}
