import { type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { Socket } from "node:net";

/** Holds three pipes on descriptors 3 to 5, says where, and waits for its input to end. */
const holder = `exec 6<&0
: | { exec 3<&0; : | { exec 4<&0; : | { exec 5<&0
  read -r pid rest < /proc/self/stat; echo "$pid"; read -r rest <&6
}; }; }`;

/**
 * Node gives a child sockets, which Linux will not open by name: `cat /dev/stdin` and `echo > /dev/stderr`
 * would fail. Node cannot make a real pipe, but it can open both ends of one that a shell has made.
 * The result starts a program on them, and must be called at once.
 */
export async function preparePipes() {
  const shell = spawn("/bin/sh", ["-c", holder], { stdio: ["pipe", "pipe", "ignore"] });
  if (shell.pid === undefined) throw (await once(shell, "error"))[0];
  const [pid] = await Promise.race([once(shell.stdout.setEncoding("utf8"), "data"), once(shell, "close")]);

  return (program: string, args: string[], options: SpawnOptions) => {
    const end = (fd: number, flags: "r" | "a") => openSync(`/proc/${Number(pid)}/fd/${fd}`, flags);
    const theirs: number[] = [];
    try {
      theirs.push(end(3, "r"), end(4, "a"), end(5, "a"));
      // Our ends come first: a program that found no writer would take its input to be empty.
      const stdin = new Socket({ fd: end(3, "a"), readable: false });
      const stdout = new Socket({ fd: end(4, "r"), writable: false });
      const stderr = new Socket({ fd: end(5, "r"), writable: false });
      return Object.assign(spawn(program, args, { ...options, stdio: theirs }), { stdin, stdout, stderr });
    } finally {
      for (const fd of theirs) closeSync(fd);
      shell.stdin.destroy();
    }
  };
}
