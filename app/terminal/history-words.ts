import type { TerminalInput } from "@/server/engine/events.ts";
import { summarize } from "@/server/engine/permission.ts";

/** How history tells of what a terminal session's hooks reported. */
export function wordsForTerminal(event: TerminalInput) {
  const who = "The agent";
  switch (event.type) {
    case "terminal_reported": {
      const { idle, last_words: quote, folder, branch } = event;
      if (idle || quote) return { who, what: idle ? "ended its turn" : "said", quote };
      return { who, what: `worked in ${folder}${branch ? ` on ${branch}` : ""}` };
    }
    case "terminal_asked":
      return {
        who,
        what: "asked permission",
        code: "permission" in event.request ? summarize(event.request.permission) : undefined,
      };
    case "terminal_withdrew":
      return {
        who: "The terminal",
        what: event.expired ? "stopped waiting for the board" : "answered first",
      };
    case "terminal_closed":
      return { who: "The terminal", what: event.lost ? "was no longer heard from" : "was closed" };
  }
}
