import { statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import type { FileRule } from "./file-rules.ts";
import type { Layout } from "./layout.ts";
import { bridgeCommand } from "./network/bridge.ts";

/** Where the sandbox sees its network's sockets. /dev is the one folder that is always its own. */
const SOCKETS = "/dev/.network";

/** Its own PID namespace hides the server's `/proc` entry, and ends every process when the first one ends. */
const isolation = [
  "--unshare-pid",
  "--unshare-ipc",
  "--unshare-net",
  "--die-with-parent",
  "--cap-drop",
  "ALL",
];
/** Without capabilities, root cannot make a user namespace that maps itself. Under another number it can. */
const asNobody = ["--unshare-user", "--uid", "65534", "--gid", "65534"];
const devices = ["--proc", "/proc", "--dev", "/dev"];

export function bubblewrapProbe(...more: string[]): string[] {
  return ["--ro-bind", "/", "/", ...isolation, ...devices, ...more, "/bin/sh", "-c", ":"];
}

/** What goes before a command so that it runs in the sandbox. */
export async function bubblewrapCommand(
  { bwrap, perl }: { bwrap: string; perl: string },
  { rules, links, scratch, network, cwd, late, nests }: Layout,
): Promise<string[]> {
  async function mount({ path, mode }: FileRule, index: number): Promise<string[]> {
    switch (mode) {
      case "read":
        return ["--ro-bind-try", path, path];
      case "write":
        return ["--bind-try", path, path];
      case "private":
        return ["--bind", path === "/tmp" ? scratch.tmp : scratch.home, path];
      case "throwaway":
        return throwaway(bwrap, path, join(scratch.root, `copy-${index}`));
      case "hidden":
        return isFolder(path) ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
    }
  }
  const mounts = await Promise.all(rules.map(mount));
  const seesRoot = rules[0]?.path === "/";
  // A write that could only be dropped fails instead.
  const emptied = rules
    .filter(({ path, mode }) => mode === "hidden" && isFolder(path))
    .map(({ path }) => path);
  const routes = network.routes.map(({ from, to }) => ({ from, to: join(SOCKETS, to) }));
  return [
    ...[bwrap, ...isolation, ...mounts.flat(), ...devices],
    ...(nests && process.getuid?.() === 0 ? asNobody : []),
    ...links.flatMap(({ path, to }) => ["--symlink", to, path]),
    ...(routes.length > 0 ? ["--ro-bind", scratch.sockets, SOCKETS] : []),
    ...[...emptied, ...(seesRoot ? [] : ["/"])].flatMap((path) => ["--remount-ro", path]),
    ...Object.entries(late).flatMap((variable) => ["--setenv", ...variable]),
    ...["--chdir", cwd, "--"],
    ...(routes.length > 0 ? bridgeCommand(perl, routes) : []),
  ];
}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

/** An overlay costs nothing, but needs bubblewrap 0.11 and a file system that allows it. Otherwise it is a copy. */
async function throwaway(bwrap: string, path: string, copy: string): Promise<string[]> {
  const overlay = ["--overlay-src", path, "--tmp-overlay", path];
  if (!(await execa(bwrap, bubblewrapProbe(...overlay), { reject: false })).failed) return overlay;
  await execa("cp", ["-a", "--reflink=auto", path, copy]);
  return ["--bind", copy, path];
}
