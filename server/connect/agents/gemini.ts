import { join } from "node:path";
import { untilKeyPress } from "../watcher/terminal.ts";
import { type ConnectedAgent, type HookInput, isSessionEnd } from "./connected-agent.ts";

type Input = HookInput & {
  prompt_response?: string;
  message?: string;
  details?: { type?: string; title?: string; command?: string };
};

function describe({ details = {}, message = "" }: Input): string {
  if (details.type === "ask_user") return "it has a question.";
  return details.command ? `it asks to run ${details.command}` : (details.title ?? message);
}

/** Its hooks can deny a tool but not allow one, and they block the terminal, so they only report. */
export const gemini: ConnectedAgent<Input> = {
  folder: (env, home) => join(env.GEMINI_CLI_HOME || home, ".gemini"),
  file: "settings.json",
  hooks: Object.fromEntries(
    ["BeforeAgent", "Notification", "AfterTool", "AfterAgent", "SessionEnd"].map((event) => [
      event,
      { name: "needs-you" },
    ]),
  ),
  nextStep: "Start Gemini again, and send a prompt.",
  isEnd: isSessionEnd,
  follow(session) {
    let shown = new AbortController();
    return async (input) => {
      shown.abort();
      if (input.hook_event_name === "BeforeAgent") session.working(input.prompt);
      if (input.hook_event_name === "AfterAgent") session.idle(input.prompt_response);
      if (input.hook_event_name !== "Notification") return;
      shown = new AbortController();
      // No hook follows a refusal, and none follows an approval until its command has ended.
      const open = untilKeyPress(session.terminal, AbortSignal.any([shown.signal, session.ended]));
      session.notify("prompt", describe(input), open);
    };
  },
};
