import { existsSync } from "node:fs";
import { Agent, type IncomingMessage, request, type ServerResponse } from "node:http";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { Worker } from "node:worker_threads";
import { messageOf } from "../errors.ts";
import { packageRoot, programPath } from "../package-files.ts";
import { compressedAssets } from "./compressed-assets.ts";

export type Pages = (incoming: IncomingMessage, response: ServerResponse) => Promise<void>;

/** An open board talks only to the API, and Next.js starts again in a fraction of a second. */
const idleLimitMs = 60_000;

/**
 * Serves the built pages, running Next.js only while they are asked for. Next.js gets a thread of its
 * own because it rewrites the environment that steps inherit, patches `fetch` and timers, and
 * swallows uncaught errors. The pages hold no data: they fetch it from the API.
 */
export function builtPages(): Pages {
  let thread: { worker: Worker; port: Promise<number> } | undefined;
  const sendCompressed = compressedAssets();
  let underWay = 0;
  const idle = setTimeout(() => {
    if (underWay > 0) return;
    void thread?.worker.terminate();
    thread = undefined;
  }, idleLimitMs).unref();

  function start() {
    const worker = new Worker(programPath("http/pages"), {
      env: { NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" },
      stdout: true,
      resourceLimits: { maxYoungGenerationSizeMb: 4 },
    });
    // Its progress notes are of no use to anyone. Errors still reach standard error.
    worker.stdout.resume();
    worker.on("error", (error) => console.error(`The pages stopped: ${messageOf(error)}`));
    const port = new Promise<number>((resolve, reject) => {
      worker.on("message", resolve).on("exit", () => {
        if (thread?.worker === worker) thread = undefined;
        reject(new Error("The pages stopped."));
      });
    });
    return { worker, port };
  }

  return async (incoming, response) => {
    underWay++;
    try {
      if (await sendCompressed(incoming, response)) return;
      thread ??= start();
      await forward(incoming, response, await thread.port);
    } catch {
      if (response.headersSent) response.destroy();
      else {
        response.writeHead(503, { "content-type": "text/plain; charset=utf-8" });
        response.end(
          existsSync(join(packageRoot, ".next", "BUILD_ID"))
            ? "The pages could not be served. The server's output says why.\n"
            : 'The pages are not built. Run "npm run build" in the checkout.\n',
        );
      }
    } finally {
      underWay--;
      idle.refresh();
    }
  };
}

const agent = new Agent({ keepAlive: true });

async function forward(incoming: IncomingMessage, response: ServerResponse, port: number): Promise<void> {
  const { method, url: path } = incoming;
  // No page takes a body, so none is passed on.
  const { "content-length": _length, "transfer-encoding": _encoding, ...headers } = incoming.headers;
  const reply = await new Promise<IncomingMessage>((resolve, reject) => {
    request({ agent, host: "127.0.0.1", port, method, path, headers }, resolve).on("error", reject).end();
  });
  const { connection: _connection, "transfer-encoding": _chunked, ...replyHeaders } = reply.headers;
  await pipeline(reply, response.writeHead(reply.statusCode ?? 502, replyHeaders));
}
