import { once } from "node:events";
import { Agent, type IncomingMessage, request, type ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { Worker } from "node:worker_threads";
import { messageOf } from "../errors.ts";
import { programPath } from "../package-files.ts";

export type Pages = (incoming: IncomingMessage, response: ServerResponse) => Promise<void>;

/**
 * Serves the built pages, starting Next.js when the first is asked for. Next.js gets a thread of its
 * own because it rewrites the environment that steps inherit, patches `fetch` and timers, and
 * swallows uncaught errors. The pages hold no data: they fetch it from the API.
 */
export function builtPages(): Pages {
  const agent = new Agent({ keepAlive: true });
  let port: Promise<number> | undefined;

  async function start(): Promise<number> {
    const worker = new Worker(programPath("http/pages"), {
      env: { NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" },
      stdout: true,
      resourceLimits: { maxYoungGenerationSizeMb: 4 },
    });
    // Its progress notes are of no use to anyone. Errors still reach standard error.
    worker.stdout.resume();
    worker.on("error", (error) => console.error(`The pages stopped: ${messageOf(error)}`));
    worker.on("exit", () => {
      port = undefined;
    });
    const [started] = await once(worker, "message");
    worker.unref();
    return started;
  }

  return async (incoming, response) => {
    try {
      port ??= start();
      const { method, url: path, headers } = incoming;
      // No page takes a body, so none is passed on.
      const { "content-length": _length, "transfer-encoding": _encoding, ...rest } = headers;
      const outgoing = request({ agent, host: "127.0.0.1", port: await port, method, path, headers: rest });
      const reply = await new Promise<IncomingMessage>((resolve, reject) => {
        outgoing.on("response", resolve).on("error", reject).end();
      });
      const { connection: _connection, "transfer-encoding": _chunked, ...replyHeaders } = reply.headers;
      await pipeline(reply, response.writeHead(reply.statusCode ?? 502, replyHeaders));
    } catch {
      if (response.headersSent) response.destroy();
      else {
        response.writeHead(503, { "content-type": "text/plain; charset=utf-8" });
        response.end("The pages could not be served. The server's output says why.\n");
      }
    }
  };
}
