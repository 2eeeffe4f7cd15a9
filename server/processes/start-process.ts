import { type ChildProcess, spawn } from "node:child_process";
import { addAbortListener, once } from "node:events";
import { existsSync } from "node:fs";
import type { Socket } from "node:net";
import { resolve } from "node:path";
import { PassThrough, type Readable, type Writable } from "node:stream";
import which from "which";
import { Refusal } from "../errors.ts";
import { formatLimit } from "../limits.ts";
import type { Boundary } from "./boundary.ts";
import { confine } from "./confine.ts";
import { searchPath } from "./environment.ts";
import { spawnOnPipes } from "./pipes.ts";
import { endTree, killTree, newTreeMark, type Tree } from "./process-tree.ts";
import { ensureWatchdog, watchGroup } from "./watchdog.ts";

/** Linux's limit on one argument or one variable. */
const MAX_VALUE = 128 * 1024;

export type ProcessOptions = {
  command: string[];
  cwd: string;
  env?: Record<string, string>;
  /** Starts faster, for a program that never opens `/dev/stdin`, `/dev/stdout` or `/dev/stderr` by name. */
  sockets?: boolean;
  /** Gives it a two-way socket as file descriptor 3. Implies `sockets`. */
  channel?: boolean;
  /** Ends sooner, for a trusted program: only its process group is searched for what it left running. */
  tidy?: boolean;
  /** Stops it, as `stop` does. */
  signal?: AbortSignal;
};

export type Exit = { code: number | null; signal: string | null };

type Streams = { stdin: Writable; stdout: Readable; stderr: Readable };

export type StartedProcess = Streams & {
  /** Resolves once the program and whatever it left running are gone, and both outputs have been closed. */
  exited: Promise<Exit>;
  stop(): Promise<void>;
  /** The other end of its `channel`. */
  channel: Socket | undefined;
};

/** Starts an agent or a command: inside a boundary, and unable to outlive the server. */
export async function startProcess(boundary: Boundary, options: ProcessOptions): Promise<StartedProcess> {
  const { cwd, signal } = options;
  signal?.throwIfAborted();
  const [name = "", ...args] = options.command;
  if (!existsSync(cwd)) throw new Refusal("not_found", `The folder ${cwd} does not exist.`);
  checkFits({ ...options.env, "The command": options.command.join(" ") });
  const path = findProgram(name, cwd, options.env?.PATH ?? boundary.variables.PATH ?? searchPath());
  ensureWatchdog();
  const { prefix, env, contained, release } = await confine(boundary, { path, cwd, env: options.env });
  try {
    const [first = path, ...rest] = [...prefix, path, ...args];
    const mark = newTreeMark();
    const variables: object = { ...env, PWD: cwd, [mark.name]: mark.value };
    const spawnOptions = { cwd, env: variables as NodeJS.ProcessEnv, detached: true };
    const child =
      options.sockets || options.channel || process.platform !== "linux"
        ? spawn(first, rest, { ...spawnOptions, stdio: Array<"pipe">(options.channel ? 4 : 3).fill("pipe") })
        : await spawnOnPipes(first, rest, spawnOptions);
    if (child.pid === undefined) {
      for (const stream of [child.stdin, child.stdout, child.stderr]) stream?.destroy();
      throw (await once(child, "error"))[0];
    }
    const started = supervise(child, { root: child.pid, mark, contained, tidy: options.tidy }, signal);
    started.exited.then(release, release).catch(() => {});
    return started;
  } catch (error) {
    release();
    throw error;
  }
}

export function describeExit({ code, signal }: Exit): string {
  return signal ? `ended by ${signal}` : `exit code ${code}`;
}

/** The system's own errors for these name neither the value nor the fix. */
function checkFits(values: Record<string, string>): void {
  for (const [name, value] of Object.entries(values)) {
    const advice = "Pass it through `stdin` or a file instead.";
    if (value.includes("\0")) throw new Refusal("invalid", `${name} holds a NUL character. ${advice}`);
    if (Buffer.byteLength(`${name}=${value}`) >= MAX_VALUE) {
      throw new Refusal(
        "too_large",
        `${name} is over the system's limit of ${formatLimit(MAX_VALUE)}. ${advice}`,
      );
    }
  }
}

export function findProgram(name: string, cwd: string, path: string | undefined): string {
  const isPath = name.includes("/");
  const found = which.sync(isPath ? resolve(cwd, name) : name, { path, nothrow: true });
  if (found) return resolve(found);
  const why = isPath ? "does not exist or is not executable" : "was not found on the PATH";
  throw new Refusal("not_found", `The program "${name}" ${why}. Install it, or correct the command.`);
}

function supervise(child: ChildProcess & Streams, tree: Tree, abort?: AbortSignal): StartedProcess {
  const release = watchGroup(tree.root);
  // A program may exit without reading its input.
  child.stdin.on("error", () => {});
  const stdout = relay(child.stdout);
  const stderr = relay(child.stderr);

  let running = true;
  const exited = once(child, "exit").then(async ([code, signal]): Promise<Exit> => {
    running = false;
    listener?.[Symbol.dispose]();
    await killTree(tree);
    release();
    child.stdin.destroy();
    await Promise.all([stdout.finish(), stderr.finish()]);
    return { code, signal };
  });
  async function stop() {
    if (running) await endTree(tree, exited);
    await exited;
  }
  const listener = abort && addAbortListener(abort, stop);
  return {
    stdin: child.stdin,
    stdout: stdout.output,
    stderr: stderr.output,
    exited,
    stop,
    channel: child.stdio[3] as Socket | undefined,
  };
}

/** Passes a pipe on, and can end it even though a process that got away still holds its other end. */
function relay(pipe: Readable) {
  const output = new PassThrough();
  const closed = new Promise((resolve) => pipe.once("close", resolve));
  let finishing = false;
  pipe.on("error", () => {});
  pipe.on("data", (chunk) => {
    if (output.writable && !output.write(chunk) && !finishing) pipe.pause();
  });
  output.on("drain", () => pipe.resume());
  output.on("close", () => pipe.resume());
  return {
    output,
    async finish() {
      finishing = true;
      pipe.resume();
      // The immediate lets a stalled event loop read the pipe once more before it is cut.
      const cut = setTimeout(() => setImmediate(() => pipe.destroy()), 500);
      await closed;
      clearTimeout(cut);
      output.end();
    },
  };
}
