import { Agent } from "node:http";
import { type ClientHttp2Session, type ClientHttp2Stream, connect } from "node:http2";
import type { Duplex } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { messageOf } from "../errors.ts";
import type { Visit } from "../flow-runs/visit-workspace.ts";
import { type Boundary, widen } from "../processes/boundary.ts";
import { freePort } from "../processes/network/free-port.ts";
import { shellCommand } from "../processes/run-command.ts";
import { describeExit, startProcess } from "../processes/start-process.ts";
import type { Mask } from "../text/mask.ts";

const OUTPUT_LENGTH = 8000;
const PROBE_MS = 150;

/**
 * Runs inside the sandbox, whose loopback nothing outside can reach. It starts the command, and speaks HTTP/2 on an
 * inherited socket, where each stream is one TCP connection. So there is no port or socket for another to use.
 */
const relay = `
const [program, ...args] = process.argv.slice(1);
require("node:child_process").spawn(program, args, { stdio: ["pipe", 2, 2] }).on("exit", (code) => process.exit(code ?? 1));
const channel = new (require("node:net").Socket)({ fd: 3 });
require("node:http2").performServerHandshake(channel).on("stream", (stream, { port }) => {
  const reach = (host, next) => {
    const socket = require("node:net").connect({ host, port: Number(port), noDelay: true });
    socket.on("error", () => (next && !stream.headersSent ? reach(next) : stream.destroy()));
    socket.on("connect", () => {
      if (stream.destroyed) return socket.destroy();
      stream.on("close", () => socket.destroy()).respond();
      stream.pipe(socket).pipe(stream);
    });
  };
  stream.on("error", () => {});
  reach("127.0.0.1", "::1");
});`;

export type Launch = {
  boundary: Boundary;
  reinstall: Visit["reinstall"];
  command: string;
  cwd: string;
  env: Record<string, string>;
  mask: Mask;
};

/** A project's preview command at work in one workspace. */
export class DevServer {
  /** The port that it serves on, once it does. */
  port: number | undefined;
  /** How it ended. */
  ending: string | undefined;
  readonly agent = Object.assign(new Agent(), { createConnection: () => asSocket(this.#dial(this.port)) });
  readonly #stop = new AbortController();
  readonly #running: Promise<void>;
  #printed = "";
  #announced: number | undefined;
  #session: ClientHttp2Session | undefined;

  constructor(launch: Launch) {
    this.#running = this.#run(launch)
      .catch(messageOf)
      .then((ending) => {
        this.ending = ending;
        this.#session?.destroy();
      });
  }

  get output(): string {
    return stripVTControlCharacters(this.#printed).trim();
  }

  stop(): Promise<void> {
    this.#stop.abort();
    return this.#running;
  }

  async #run({ reinstall, boundary, command, cwd, env: given, mask }: Launch): Promise<string> {
    await reinstall({
      signal: this.#stop.signal,
      log: (entry) => this.#print("text" in entry ? entry.text : ""),
    });
    this.#printed = "";
    // Free on this machine too, for where the command runs without a loopback of its own.
    const port = await freePort();
    const shell = shellCommand(command, { ...given, PORT: String(port), BROWSER: "none" });
    // On macOS the sandbox shares the machine's loopback, so the port needs a grant.
    const hosts = process.platform === "darwin" ? [`localhost:${port}`] : [];
    const { channel, stderr, exited } = await startProcess(widen(boundary, { hosts }), {
      command: [process.execPath, "-e", relay, "--", ...shell.command],
      cwd,
      env: shell.env,
      channel: true,
      signal: this.#stop.signal,
    });
    const createConnection = () => channel as Duplex;
    this.#session = connect("http://preview", { createConnection }).on("error", () => {});
    void this.#findPort(port);
    for await (const text of mask.pieces(stderr.setEncoding("utf8"))) {
      this.#print(text);
      const address =
        /http:\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):([1-5]?\d{1,4}|6[0-4]\d{3})[/\s)]/.exec(
          stripVTControlCharacters(this.#printed),
        );
      if (address && this.port === undefined) this.#announced = Number(address[1]);
    }
    return `The preview command has ended (${describeExit(await exited)}).`;
  }

  #print(text: string): void {
    this.#printed = (this.#printed + text).slice(-OUTPUT_LENGTH);
  }

  /** It serves on `PORT`, or else at the address that it prints, as Vite does. */
  async #findPort(offered: number): Promise<void> {
    while (this.port === undefined && this.ending === undefined) {
      for (const port of [offered, this.#announced])
        if (port && this.port === undefined && (await this.#answers(port).catch(() => false)))
          this.port = port;
      await delay(PROBE_MS);
    }
  }

  async #answers(port: number): Promise<boolean> {
    const stream = this.#dial(port);
    return new Promise<boolean>((resolve) => {
      stream.on("response", () => resolve(true)).on("close", () => resolve(false));
    }).finally(() => stream.destroy());
  }

  #dial(port: number | undefined): ClientHttp2Stream {
    if (!this.#session) throw new Error("The preview has not started.");
    return this.#session.request({ ":method": "POST", port }).on("error", () => {});
  }
}

/** What an HTTP client and the proxy set on a TCP socket has no meaning for a stream. */
function asSocket(stream: ClientHttp2Stream): Duplex {
  const ignore = () => stream;
  return Object.assign(stream, {
    setNoDelay: ignore,
    setKeepAlive: ignore,
    destroySoon: () => stream.close(),
  });
}
