import { type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { Socket } from "node:net";
import { createInterface } from "node:readline";

/** Holds three new pipes on descriptors 3 to 5, says where, and waits for a line of input. Then it does so again. */
const script = `exec 6<&0
while : | { exec 3<&0; : | { exec 4<&0; : | { exec 5<&0
  read -r pid rest < /proc/self/stat; echo "$pid"; read -r rest <&6
}; }; }; do :; done`;

type Holder = { input: Socket; output: Socket; pids: AsyncIterator<string> };

/** One idle shell for the whole server, since starting a process costs Node far more than it costs a shell. */
let holder: Holder | undefined;
let turn: Promise<unknown> = Promise.resolve();

async function startHolder(): Promise<Holder> {
  const shell = spawn("/bin/sh", ["-c", script], {
    cwd: "/",
    env: {} as NodeJS.ProcessEnv,
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
  if (shell.pid === undefined) throw (await once(shell, "error"))[0];
  shell.unref();
  const input = (shell.stdin as Socket).on("error", () => {}).unref();
  const output = shell.stdout as Socket;
  return { input, output, pids: createInterface(output)[Symbol.asyncIterator]() };
}

/**
 * Node gives a child sockets, which Linux will not open by name: `cat /dev/stdin` and `echo > /dev/stderr`
 * would fail. Node cannot make a real pipe, but it can open both ends of one that a shell has made.
 */
export function spawnOnPipes(program: string, args: string[], options: SpawnOptions) {
  // A holder that was killed fails once, and is replaced.
  const attempt = () => withPipes(program, args, options);
  const started = turn.then(attempt).catch(attempt);
  turn = started.catch(() => {});
  return started;
}

async function withPipes(program: string, args: string[], options: SpawnOptions) {
  holder ??= await startHolder();
  const { input, output, pids } = holder;
  output.ref();
  const { value: pid } = await pids.next();
  output.unref();
  const end = (fd: number, flags: "r" | "a") => openSync(`/proc/${Number(pid)}/fd/${fd}`, flags);
  const theirs: number[] = [];
  try {
    theirs.push(end(3, "r"), end(4, "a"), end(5, "a"));
    // Our ends come first: a program that found no writer would take its input to be empty.
    const stdin = new Socket({ fd: end(3, "a"), readable: false });
    const stdout = new Socket({ fd: end(4, "r"), writable: false });
    const stderr = new Socket({ fd: end(5, "r"), writable: false });
    input.write("\n");
    return Object.assign(spawn(program, args, { ...options, stdio: theirs }), { stdin, stdout, stderr });
  } catch (error) {
    input.destroy();
    holder = undefined;
    throw error;
  } finally {
    for (const fd of theirs) closeSync(fd);
  }
}
