// One background process for all the terminals of a connected agent. It alone talks to the server, so that no hook has
// to wait for it, and it outlives a terminal, so that it can clear its cards. It ends with the last session.
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { readConnection } from "../connection.ts";
import { reachWatcher, socketIn } from "../hook/tell-watcher.ts";
import { Sessions } from "./sessions.ts";
import { isOpen } from "./terminal.ts";

const TICK_MS = 500;
const TICKS_PER_REPORT = 30;
const TICKS_BEFORE_EXIT = 10;

async function watch(folder: string): Promise<void> {
  const first = await text(process.stdin);
  const stored = readConnection(folder);
  if (!stored) return;
  let connection = stored;
  const sessions = new Sessions(() => connection);

  async function handle(line: string, gone: AbortSignal): Promise<unknown> {
    if (line !== "stop") return sessions.handle(JSON.parse(line), gone);
    return stop();
  }

  function serveHook(socket: Socket): void {
    const gone = new AbortController();
    socket.on("error", () => {}).on("close", () => gone.abort());
    createInterface({ input: socket })
      .on("error", () => {})
      .once("line", async (line) => {
        const reply = await handle(line, gone.signal).catch(() => undefined);
        socket.end(reply === undefined ? "" : `${JSON.stringify(reply)}\n`);
      });
  }

  const server = createServer(serveHook);
  const listen = () => once(server.listen(socketIn(folder)), "listening");
  try {
    await listen();
  } catch {
    const other = await reachWatcher(folder);
    if (other) return void other.resume().end(first);
    // A watcher that was killed left it.
    rmSync(socketIn(folder), { force: true });
    await listen();
  }

  async function stop(): Promise<void> {
    clearInterval(timer);
    server.close();
    await Promise.all(sessions.all.map((session) => sessions.end(session)));
  }

  let ticks = 0;
  let lastBusy = 0;
  const timer = setInterval(() => {
    ticks++;
    // `connect` may have stored a new token.
    connection = readConnection(folder) ?? connection;
    for (const session of sessions.all) {
      lastBusy = ticks;
      if (!isOpen(session.terminal)) void sessions.end(session);
      else if (ticks % TICKS_PER_REPORT === 0) session.report();
    }
    if (ticks - lastBusy > TICKS_BEFORE_EXIT) void stop();
  }, TICK_MS);
  process.once("SIGTERM", stop);
  if (first) await handle(first, AbortSignal.abort()).catch(() => {});
}

void watch(dirname(process.argv[1] ?? ""));
