import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";

type Mark = { name: string; value: string };
/** `contained`: it has a PID namespace, so the kernel ends what the program leaves behind. */
export type Tree = { root: number; mark: Mark; contained: boolean; tidy?: boolean };
type Listed = { pid: number; parent: number; group: number; has(variable: string): boolean };

const GRACE_MS = 2000;

/**
 * A process that leaves its group and loses its parent is still known by this variable.
 * The name is this server's own, so a server started by a step keeps the outer mark.
 */
export const markName = `PROCESS_TREE_${randomBytes(6).toString("hex")}`;
let trees = 0;

export function newTreeMark(): Mark {
  return { name: markName, value: `${++trees}.` };
}

/** Asks every process of the tree to end, and kills those that have not after a short grace. */
export async function endTree(tree: Tree, exited: Promise<unknown>): Promise<void> {
  const members = membersOf(tree);
  // Signalling bubblewrap itself would kill everything in it with no chance to clean up.
  for (const pid of members) if (!(tree.contained && pid === tree.root)) signal(pid, "SIGTERM");
  const grace = setTimeout(GRACE_MS, "late", { ref: false });
  if ((await Promise.race([exited, grace])) === "late") signal(-tree.root, "SIGKILL");
  // One that has lost its parent and its environment by now is only known from the first listing.
  if (!tree.contained) for (const pid of members) signal(pid, "SIGKILL");
}

/** Kills what a program has left behind, looking again for any that were forked meanwhile. */
export async function killTree(tree: Tree): Promise<void> {
  for (let round = 0; round < 100 && !tree.contained && !tree.tidy; round++) {
    const members = membersOf(tree);
    if (members.length === 0) break;
    for (const pid of members) signal(pid, "SIGKILL");
    await setTimeout(10);
  }
  signal(-tree.root, "SIGKILL");
}

function membersOf({ root, mark }: Tree): number[] {
  const all = process.platform === "linux" ? listFromProc() : listFromPs();
  const children = Map.groupBy(all, (each) => each.parent);
  const members = new Set(
    all.filter((each) => each.group === root || each.has(`${mark.name}=${mark.value}`)),
  );
  for (const member of members) for (const child of children.get(member.pid) ?? []) members.add(child);
  return [...members].map((member) => member.pid);
}

function listFromProc(): Listed[] {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      const stat = readProc(pid, "stat");
      const [state, parent, group] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
      if (!state || state === "Z") return [];
      const has = (variable: string) => Number(group) > 0 && readProc(pid, "environ").includes(variable);
      return { pid: Number(pid), parent: Number(parent), group: Number(group), has };
    });
}

function readProc(pid: string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return ""; // It has just ended, or is another user's.
  }
}

function listFromPs(): Listed[] {
  const columns = "pid=,ppid=,pgid=,state=,command=";
  return execFileSync("/bin/ps", ["-xEww", "-o", columns], { encoding: "utf8", maxBuffer: 2 ** 28 })
    .split("\n")
    .flatMap((line) => {
      const [pid, parent, group, state] = line.trim().split(/\s+/, 4);
      if (!state || state.startsWith("Z")) return [];
      const has = (variable: string) => line.includes(variable);
      return { pid: Number(pid), parent: Number(parent), group: Number(group), has };
    });
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has ended already.
  }
}
