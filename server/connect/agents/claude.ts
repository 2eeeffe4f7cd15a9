import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Request } from "../../terminal/protocol.ts";
import type { Session } from "../watcher/session.ts";
import { terminalOf } from "../watcher/terminal.ts";
import { askWhileAway } from "./ask-while-away.ts";
import { type ConnectedAgent, type HookInput, type HookReply, isSessionEnd } from "./connected-agent.ts";
import {
  answerOf,
  isMainTool,
  permissionReply,
  type Question,
  questionRequest,
  toolKey,
  toolRequest,
} from "./requests.ts";

const WEEK_SECONDS = 7 * 24 * 3600;
const STATUS_POLL_MS = 300;
/** How long Claude's status may lag behind its hooks. */
const STATUS_LAG_MS = 2000;
const BACKGROUND = "background ";

function requestOf(input: HookInput, { folder }: Session): Request & { kind: "permission" } {
  const { file_path, content, old_string, new_string, replace_all } = input.tool_input ?? {};
  const path = String(file_path);
  if (input.tool_name === "Write") {
    const old_text = statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, "utf8") : null;
    return {
      kind: "permission",
      title: `Write ${path}`,
      diffs: [{ path, old_text, new_text: String(content) }],
    };
  }
  if (input.tool_name !== "Edit") return toolRequest(input, folder);
  return {
    kind: "permission",
    title: `Edit ${path}${replace_all ? ", at every match" : ""}`,
    diffs: [{ path, old_text: String(old_string), new_text: String(new_string) }],
  };
}

async function ask(session: Session, input: HookInput, gone: AbortSignal): Promise<HookReply | undefined> {
  // For a subagent in the background, Claude shows its prompt only after the hook.
  if (input.agent_id && statusOf(session) !== "waiting") await delay(STATUS_POLL_MS);
  if (input.agent_id && statusOf(session) !== "waiting")
    return permissionReply(
      await askWhileAway(session, BACKGROUND + toolKey(input), requestOf(input, session), gone),
    );
  if (input.tool_name !== "AskUserQuestion") {
    const outcomes = await session.ask(toolKey(input), [requestOf(input, session)], gone);
    // Claude takes a hook's approval of a plan only together with the plan.
    return permissionReply(
      outcomes?.[0],
      input.tool_name === "ExitPlanMode" ? { updatedInput: input.tool_input } : {},
    );
  }
  const questions = input.tool_input?.questions as (Question & { multiSelect?: boolean })[];
  const requests = questions.map((each) => questionRequest(each, each.multiSelect));
  const outcomes = await session.ask(toolKey(input), requests, gone);
  const answers = Object.fromEntries(
    questions.map(({ question }, at) => [question, answerOf(outcomes?.[at])]),
  );
  return permissionReply(outcomes?.[0], { updatedInput: { ...input.tool_input, answers } });
}

/** Claude's note of what it does, for its own list of sessions. It is not documented, so the hooks work without it. */
function statusOf({ terminal, connection }: Session): string | undefined {
  try {
    const file = join(connection().agentFolder, "sessions", `${terminal.pid}.json`);
    return JSON.parse(readFileSync(file, "utf8")).status;
  } catch {
    return undefined;
  }
}

export const claude: ConnectedAgent<HookInput, HookReply> = {
  folder: (env, home) => env.CLAUDE_CONFIG_DIR || join(home, ".claude"),
  file: "settings.json",
  hooks: {
    UserPromptSubmit: {},
    // Claude shows its own prompt meanwhile.
    PermissionRequest: { waits: true, timeout: WEEK_SECONDS },
    PostToolUse: {},
    Stop: {
      waits: true,
      timeout: WEEK_SECONDS,
      async: true,
      asyncRewake: true,
      rewakeSummary: "Message from Needs You",
    },
    SessionEnd: {},
  },
  nextStep: "Start Claude again, and send a prompt.",
  // `claude -p` would wait for the hooks, even in a terminal.
  findTerminal: ({ pid, entrypoint = "cli" }) => (entrypoint === "cli" ? terminalOf(pid) : undefined),
  isEnd: isSessionEnd,
  follow(session) {
    let lastEvent = 0;
    let turn: string | undefined;
    // No hook says that a prompt was answered in the terminal until its command has ended, or that a turn failed.
    const timer = setInterval(() => {
      if (session.isIdle || Date.now() - lastEvent < STATUS_LAG_MS) return;
      const status = statusOf(session);
      if (status === "busy" || status === "idle") session.withdraw((key) => !key.startsWith(BACKGROUND));
      if (status === "idle" && session.isWorking) session.idle();
    }, STATUS_POLL_MS);
    session.ended.addEventListener("abort", () => clearInterval(timer));

    return async (input, gone) => {
      lastEvent = Date.now();
      switch (input.hook_event_name) {
        case "UserPromptSubmit":
          turn = input.prompt_id;
          session.working(input.prompt);
          return undefined;
        case "PermissionRequest":
          return ask(session, input, gone);
        case "PostToolUse":
          session.withdraw((key) => key.endsWith(toolKey(input)));
          return undefined;
        case "Stop": {
          // This hook runs in the background, so the next prompt can overtake it.
          if (!turn || turn === input.prompt_id) {
            session.withdraw(isMainTool);
            session.idle(input.last_assistant_message);
          }
          const message = await session.nextMessage(gone);
          return message ? { wake: `The user sent this message from Needs You:\n\n${message}` } : undefined;
        }
      }
    };
  },
};
