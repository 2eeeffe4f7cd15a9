// This runs on every prompt and tool call, so it imports as little as it can.
import { connect, type Socket } from "node:net";
import { join } from "node:path";

/** What a hook tells the watcher: one line of JSON. */
export type HookCall<Input = unknown> = {
  /** The process that ran the hook. */
  pid: number;
  input: Input;
  /** How Claude was started: "cli" in a terminal. */
  entrypoint?: string;
};

const START_TRIES = 100;
const START_PAUSE_MS = 50;

export const socketIn = (folder: string) => join(folder, "socket");

/** Every process that a server starts has this mark, with or without the sandbox: see processes/process-tree.ts. */
export const isServersOwn = () => Object.keys(process.env).some((name) => name.startsWith("PROCESS_TREE_"));

export function reachWatcher(folder: string): Promise<Socket | undefined> {
  return new Promise((resolve) => {
    const socket = connect(socketIn(folder), () => resolve(socket)).on("error", () => resolve(undefined));
  });
}

/** Resolves once `first` is handed over, long before the watcher has started. */
async function startWatcher(folder: string, first: string): Promise<void> {
  const { spawn } = await import("node:child_process");
  const watcher = spawn(join(folder, "run"), ["watcher"], {
    cwd: folder,
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  watcher.unref();
  await new Promise<void>((resolve) => {
    watcher.on("error", () => resolve());
    watcher.stdin.on("error", () => resolve()).end(first, resolve);
  });
}

/** Reports an event. It waits for neither the watcher nor the server. */
export async function tellWatcher(folder: string, call: HookCall): Promise<void> {
  const line = `${JSON.stringify(call)}\n`;
  const socket = await reachWatcher(folder);
  if (!socket) return startWatcher(folder, line);
  await new Promise((resolve) =>
    socket
      .on("close", resolve)
      .resume()
      .end(line, () => resolve(undefined)),
  );
}

/** Reports an event, and waits for what to tell the agent. Undefined leaves it to the terminal. */
export async function askWatcher<Reply>(folder: string, call: HookCall): Promise<Reply | undefined> {
  let socket = await reachWatcher(folder);
  if (!socket) await startWatcher(folder, "");
  for (let tries = 0; !socket && tries < START_TRIES; tries++) {
    await new Promise((resolve) => setTimeout(resolve, START_PAUSE_MS));
    socket = await reachWatcher(folder);
  }
  if (!socket) return undefined;
  let reply = "";
  socket.setEncoding("utf8").on("data", (text) => {
    reply += text;
  });
  socket.write(`${JSON.stringify(call)}\n`);
  await new Promise((resolve) => socket.on("close", resolve));
  return reply.endsWith("\n") ? JSON.parse(reply) : undefined;
}
