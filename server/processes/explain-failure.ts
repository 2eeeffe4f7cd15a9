import { homedir } from "node:os";
import { dirname } from "node:path";
import type { Access } from "../settings/access.ts";
import { type Boundary, expandHome } from "./boundary.ts";
import { processEnvironment, withheldVariables } from "./environment.ts";
import { fileRules, isVisible, modeAt } from "./file-rules.ts";
import { isWithin, realPath, textOf } from "./paths.ts";
import { toolchainPaths } from "./toolchains.ts";

const MOST = 3;

const missing =
  /no such file|ENOENT|not found|not exist|can(no|')t (find|open|access)|permission denied|EACCES/i;
const unwritable = /read-only file system|EROFS/i;
const noRoute =
  /network is unreachable|ENETUNREACH|EAI_AGAIN|failure in name resolution|could not resolve host/i;
const PROXY_ONLY =
  "The sandbox may be the cause: it reaches other machines only through the proxy in HTTPS_PROXY. For a program that cannot use a proxy, forward a local port to the host, and grant that port in `access.hosts`.";
const OWN_LOOPBACK =
  'The sandbox may be the cause: it has a loopback of its own. If the step needs a service on this machine, an admin can grant its port in `access.hosts`, as in "127.0.0.1:5432".';
const refused = /refused|ECONNREFUSED|(could ?n[o']t|failed to|unable to|cannot) connect/i;

/**
 * Where a failure looks like the sandbox's doing, the lines to add to it that say what to grant. Otherwise empty.
 * `script` is the command that failed, which may name a variable that its output does not.
 */
export function explainFailure(boundary: Boundary, output: string, script = ""): string {
  if (boundary.sandbox === "off") return "";
  const lines = output.split("\n").slice(-200);
  const words = new Set(`${output} ${script}`.match(/\w+/g));
  const grants: Access = {
    ...filesToGrant(boundary, lines),
    env: withheldVariables(boundary).filter((name) => words.has(name) && !(name in boundary.variables)),
    hosts: portsToGrant(boundary, lines),
  };
  const listed = Object.entries(grants)
    .filter(([, values]) => values.length > 0)
    .map(([key, values]) => `  ${key}: ${JSON.stringify([...new Set(values)].slice(0, MOST))}`);
  if (listed.length === 0) {
    if (noRoute.test(output)) return `\n\n${PROXY_ONLY}`;
    return /connection refused/i.test(output) && portsIn(lines).length === 0 ? `\n\n${OWN_LOOPBACK}` : "";
  }
  const advice =
    "The sandbox may be the cause. If the step needs this, an admin can grant it in Settings → Projects, or in config.yaml:";
  return ["\n", advice, "access:", ...listed].join("\n");
}

function filesToGrant(boundary: Boundary, lines: string[]): Pick<Access, "read" | "write"> {
  const pathsIn = (pattern: RegExp) =>
    lines
      .filter((line) => pattern.test(line))
      .flatMap((line) => line.slice(0, 1000).match(/(?<![\w.:/])~?\/[^\s:'"`‘’,;()]+/g) ?? [])
      .map((path) => expandHome(path.replace(/\.$/, "")));
  const [unread, unwritten] = [pathsIn(missing), pathsIn(unwritable)];
  if (unread.length + unwritten.length === 0) return { read: [], write: [] };
  const { rules } = fileRules(boundary, toolchainPaths(processEnvironment(boundary)));
  const modes = new Map(rules.map(({ path, mode }) => [path, mode]));
  const dataDir = realPath(boundary.dataDir) ?? boundary.dataDir;
  const grantable = (path: string | undefined) =>
    path && !isWithin(path, dataDir) && !isWithin(homedir(), path) && path !== "/tmp" ? [path] : [];
  const isHidden = (path: string) => !isVisible(modeAt(modes, path));
  // A new file cannot be made in a hidden folder, and the error for that is also "no such file".
  const folders = unread
    .filter((path) => !realPath(path))
    .flatMap((path) => grantable(realPath(dirname(path))));
  const written = unwritten.flatMap((path) => grantable(realPath(path) ?? realPath(dirname(path))));
  return {
    read: unread.flatMap((path) => grantable(realPath(path))).filter(isHidden),
    write: [...written.filter((path) => modeAt(modes, path) !== "write"), ...folders.filter(isHidden)],
  };
}

/** The ports that the output could not reach. */
function portsIn(lines: string[]): string[] {
  return lines
    .filter((line) => refused.test(line))
    .flatMap(
      (line) => line.slice(0, 1000).match(/(?<=(localhost|127\.0\.0\.1|::1\]?)[:/]|port[ =])\d+/gi) ?? [],
    );
}

/** Those that something on this machine listens on. */
function portsToGrant({ hosts }: Boundary, lines: string[]): string[] {
  const ports = portsIn(lines);
  if (ports.length === 0) return [];
  const table = textOf("/proc/net/tcp") + textOf("/proc/net/tcp6");
  const listening = table.match(/(?<=:)[\dA-F]{4}(?= 0+:0000 0A)/g)?.map((hex) => Number.parseInt(hex, 16));
  return ports
    .filter((port) => listening?.includes(Number(port)) && !hosts.some((host) => host.endsWith(`:${port}`)))
    .map((port) => `127.0.0.1:${port}`);
}
