// The command in an agent's settings. It passes the event to the watcher, and with `wait` prints the watcher's reply.
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import type { HookReply } from "../agents/connected-agent.ts";
import { askWatcher, isServersOwn, tellWatcher } from "./tell-watcher.ts";

const TELL_LIMIT_MS = 1000;

async function runHook([, program = "", mode]: string[]): Promise<void> {
  const input = JSON.parse(readFileSync(0, "utf8"));
  if (isServersOwn()) return;
  const call = { pid: process.ppid, input, entrypoint: process.env.CLAUDE_CODE_ENTRYPOINT };
  if (mode !== "wait") {
    setTimeout(() => process.exit(), TELL_LIMIT_MS);
    await tellWatcher(dirname(program), call);
    process.exit();
  }
  const reply = await askWatcher<HookReply>(dirname(program), call);
  if (!reply) return;
  if ("print" in reply) process.stdout.write(JSON.stringify(reply.print));
  else {
    process.stderr.write(reply.wake);
    process.exitCode = 2;
  }
}

// Whatever goes wrong, the agent must go on as if there were no hook.
runHook(process.argv).catch(() => process.exit());
