import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  cpSync,
  globSync,
  readFileSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

/** What keeps two commits of one flow run apart: the version, and behind it the primary key of history. */
const guards: [string | RegExp, string][] = [
  [` AND "FlowRun"."version" = next.column2 - 1`, ""],
  [/("HistoryEvent", \[[^\]]*\])/, `$1, "ON CONFLICT DO NOTHING"`],
];

/** Copies the built product, so that a build meanwhile changes nothing. Returns its program. */
export function freezeBuild(folder: string, { breakGuard = false } = {}): string {
  const root = join(import.meta.dirname, "../..");
  for (const entry of ["bin", "dist", "prisma/migrations", "package.json"])
    cpSync(join(root, entry), join(folder, entry), { recursive: true });
  symlinkSync(realpathSync(join(root, "node_modules")), join(folder, "node_modules"));
  for (const [guard, without] of breakGuard ? guards : []) {
    const patched = globSync(join(folder, "dist/*.js")).filter((file) => {
      const text = readFileSync(file, "utf8");
      writeFileSync(file, text.replace(guard, without));
      return text !== text.replace(guard, without);
    });
    if (patched.length !== 1) throw new Error(`The build does not hold ${guard} exactly once`);
  }
  return join(folder, "bin/needs-you.js");
}

const preload = join(import.meta.dirname, "preload.js");

type Setup = { program: string; args: string[]; env: Record<string, string>; log: string };

/** One `serve` or `worker`, which can be killed and started again. */
export class Program {
  ready = false;
  /** Set while a fault is under way that another must not overlap. */
  taken = false;
  /** How it ended, each time that nothing had asked it to. */
  readonly deaths: string[] = [];
  readonly #setup: Setup;
  #child: ChildProcess | undefined;
  #ended: Promise<unknown> = Promise.resolve();

  constructor(setup: Setup) {
    this.#setup = setup;
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  /** Resolves once it is ready, or has ended. */
  async start(): Promise<void> {
    const { program, args, env, log } = this.#setup;
    const child = spawn(process.execPath, ["--import", preload, program, ...args], {
      env: { ...process.env, ...env },
    });
    this.#child = child;
    child.stderr.on("data", (text) => appendFileSync(log, text));
    this.#ended = once(child, "exit").then(([code, signal]) => {
      if (this.#child !== child) return;
      // One that starts while the database is away is right to give up.
      if (this.ready) this.deaths.push(`${args[0]} ended with ${signal ?? code}; see ${log}`);
      this.#child = undefined;
      this.ready = false;
    });
    for await (const line of createInterface(child.stdout)) if (line.startsWith("Needs You is")) break;
    child.stdout.resume();
    this.ready = this.#child === child && !child.stdout.readableEnded;
  }

  signal(name: NodeJS.Signals): void {
    this.#child?.kill(name);
  }

  async kill(): Promise<void> {
    this.signal("SIGKILL");
    this.#child = undefined;
    this.ready = false;
    await this.#ended;
  }
}
