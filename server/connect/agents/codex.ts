import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Session } from "../watcher/session.ts";
import { argumentsOf, lastUsedTerminal, programOf, terminalOf, untilKeyPress } from "../watcher/terminal.ts";
import { askWhileAway } from "./ask-while-away.ts";
import { joinDaemon } from "./codex-daemon.ts";
import { type ConnectedAgent, type HookInput, type HookReply, isSessionEnd } from "./connected-agent.ts";
import { isMainTool, permissionReply, toolKey, toolRequest } from "./requests.ts";

const HOLD_SECONDS = 12 * 3600;

/** The background server listens on the default socket. An editor's own `codex app-server` and `codex exec` do not. */
const isDaemon = (pid: number) => argumentsOf(pid).some((word) => word.endsWith("unix://"));

/** `codex queue` reaches a session with or without the background server. */
async function passMessages(session: Session, pid: number): Promise<void> {
  const program = programOf(pid);
  const env = { ...process.env, CODEX_HOME: session.connection().agentFolder };
  while (true) {
    const text = await session.nextMessage(session.ended);
    if (!text) return;
    try {
      await promisify(execFile)(program, ["queue", `--thread=${session.id}`, `--message=${text}`], { env });
    } catch {
      session.notify("main message", `it could not take your message: ${text}`);
    }
  }
}

export const codex: ConnectedAgent<HookInput, HookReply> = {
  folder: (env, home) => env.CODEX_HOME || join(home, ".codex"),
  file: "hooks.json",
  hooks: {
    UserPromptSubmit: {},
    PermissionRequest: {
      waits: true,
      timeout: HOLD_SECONDS,
      statusMessage: "Needs You: press any key to answer here",
    },
    PreToolUse: { matcher: "request_user_input" },
    SubagentStart: {},
    Stop: {},
    Interrupt: {},
    SessionEnd: {},
  },
  nextStep: "Start Codex again, trust the new hooks when it asks, and send a prompt.",
  // The background server runs the hooks and has no terminal, but the prompt was typed in one a moment ago.
  findTerminal: ({ pid, input }) =>
    terminalOf(pid) ?? (isDaemon(pid) ? lastUsedTerminal("codex", input.cwd) : undefined),
  isEnd: isSessionEnd,
  follow(session, { pid }) {
    const followThread = pid === session.terminal.pid ? undefined : joinDaemon(session);
    passMessages(session, pid).catch(() => {});
    return async (input, gone) => {
      followThread?.(input.agent_id ?? session.id);
      const event = input.hook_event_name;
      // Without its background server, only the hook can answer Codex.
      if (event === "PermissionRequest" && !followThread)
        return permissionReply(
          await askWhileAway(session, toolKey(input), toolRequest(input, session.folder), gone),
        );
      // No hook can answer a question.
      if (event === "PreToolUse" && !followThread)
        session.notify(toolKey(input), "it has a question.", untilKeyPress(session.terminal, session.ended));
      if (input.agent_id || event === "PreToolUse") return undefined;
      if (event !== "PermissionRequest") session.withdraw(isMainTool);
      if (event === "UserPromptSubmit") session.working(input.prompt);
      if (event === "Stop" || event === "Interrupt") session.idle(input.last_assistant_message);
      return undefined;
    };
  },
};
