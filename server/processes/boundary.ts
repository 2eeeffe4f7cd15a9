import type { Socket } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Access } from "../settings/access.ts";
import type { Host } from "../settings/hosts.ts";
import type { DataFolder, Settings } from "../settings/settings.ts";

/** What one process may reach. It also always gets the system's files, the toolchains and an empty home and /tmp. */
export type Boundary = Access & {
  /** `optional` runs on a machine with no sandbox too. Where there is one, it is still used. */
  sandbox: Settings["sandbox"] | "optional";
  /** Hidden, except for what the lists name inside it. */
  dataDir: string;
  /** The folder that an empty one stands in for. */
  home: string;
  /** A writable folder to use as HOME, with links to what the empty one holds. One process uses it at a time. */
  keptHome?: string;
  /** Readable, and not writable even inside a folder that is. */
  readOnly: string[];
  /** Writable, but the changes are dropped when the process ends. */
  throwaway: string[];
  /** Hidden even inside a folder that is readable. */
  hidden: string[];
  /** Files that must not come to exist. No rule can cover a missing file, so they are removed afterwards. */
  forbidden?: string[];
  /** Where package managers keep their caches. */
  cache?: string;
  /** What the empty home starts with, by path inside it. */
  homeFiles: Record<string, HomeFile>;
  /** Added to the environment. */
  variables: Record<string, string>;
  /** The server's own secrets. A variable that holds one is withheld, whatever its name. */
  secrets: string[];
  /** Starts faster, without the package managers' settings and registries. */
  gitOnly?: boolean;
  /** The program starts a sandbox of its own inside this one. */
  nests?: boolean;
  /** Gets the package registries' credentials, as the set-up command does. */
  installs?: boolean;
  /**
   * Called with each host that a connection was refused to, in the form that would grant it.
   * `incidental`: the program calls it on its own, so it is a cause only of a failure that names it.
   */
  onRefused?(host: string, incidental?: boolean): void;
  /** Called at each connection that is let through. */
  onConnect?(host: Host, socket: Socket): void;
};

export type HomeFile = { text: string } | { linkTo: string };

/** The boundary that config.yaml describes, widened by each of `more`. */
export function boundaryOf(server: DataFolder, ...more: Partial<Boundary>[]): Boundary {
  const { sandbox, access, forges } = server.settings();
  const secrets = [process.env.DATABASE_URL ?? "", ...Object.values(forges).map(({ token }) => token)];
  const lists = { hosts: [], read: [], write: [], env: [], readOnly: [], throwaway: [], hidden: [] };
  const base = { ...lists, sandbox, dataDir: server.dataDir, home: homedir(), secrets };
  return widen({ ...base, homeFiles: {}, variables: {} }, access, ...more);
}

/** Lists and maps add up. */
export function widen(boundary: Boundary, ...more: Partial<Boundary>[]): Boundary {
  const all = [boundary, ...more];
  const paths = (key: "read" | "write" | "readOnly" | "throwaway" | "hidden") =>
    all.flatMap((each) => each[key] ?? []).map(expandHome);
  const merged: Boundary = Object.assign({}, ...all);
  return {
    ...merged,
    sandbox: boundary.sandbox === "off" ? "off" : merged.sandbox,
    read: paths("read"),
    write: paths("write"),
    readOnly: paths("readOnly"),
    throwaway: paths("throwaway"),
    hidden: paths("hidden"),
    hosts: all.flatMap((each) => each.hosts ?? []),
    env: all.flatMap((each) => each.env ?? []),
    homeFiles: Object.assign({}, ...all.map((each) => each.homeFiles)),
    variables: Object.assign({}, ...all.map((each) => each.variables)),
  };
}

export function expandHome(path: string): string {
  return /^~(\/|$)/.test(path) ? join(homedir(), path.slice(1)) : path;
}
