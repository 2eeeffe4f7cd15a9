import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { packageRoot } from "../package-files.ts";
import type { Boundary } from "./boundary.ts";
import { entriesOf, foldersAbove, isWithin, realPath, textOf } from "./paths.ts";

/** `private` is an empty folder of the process's own, in place of the one at that path. */
export type FileMode = "hidden" | "private" | "read" | "throwaway" | "write";
export type FileRule = { path: string; mode: FileMode };

export type FileRules = {
  /** Real paths, outer ones first. The innermost rule decides, and a path with none is hidden. */
  rules: FileRule[];
  /** Symbolic links that lead to a rule's path from a place that is not visible. */
  links: { path: string; to: string }[];
};

const system =
  process.platform === "darwin"
    ? ["/usr", "/bin", "/sbin", "/opt", "/nix", "/System", "/Library", "/Applications", "/private/etc"]
    : [
        ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/sys", "/snap"],
        ...["/nix/store", "/run/current-system", "/var/cache/fontconfig", "/var/lib/ca-certificates"],
        ...["/gnu/store", "/var/lib/gems", "/var/lib/texmf"],
      ];

/** Root owns these, so it needs no capability to read them. */
function rootSecrets(): string[] {
  if (process.getuid?.() !== 0) return [];
  const hostKeys = entriesOf("/etc/ssh").filter(({ name }) => name.endsWith("_key"));
  const files = ["shadow", "shadow-", "gshadow", "gshadow-", "ssl/private", "letsencrypt"];
  return [...files, ...hostKeys.map(({ name }) => `ssh/${name}`)].map((name) => `/etc/${name}`);
}

/** `programs` are the toolchains' files, which are readable like the system's. */
export function fileRules(boundary: Boundary, programs: string[]): FileRules {
  const { dataDir, read, write, readOnly, throwaway, hidden } = boundary;
  const modes = new Map<string, FileMode>();
  const aliases = new Map<string, string>();
  const writable = [...write, ...throwaway];
  /** A later rule for the same path replaces an earlier one. */
  function add(mode: FileMode, paths: string[], applies = (_path: string) => true) {
    for (const given of new Set(paths.map((path) => resolve(path)))) {
      const path = realPath(given);
      if (!path) continue;
      // A step could have left a link here, to have its target shown to the next step.
      const folder = path !== given && writable.find((each) => each !== given && isWithin(given, each));
      if (folder && mode !== "hidden" && !isWithin(path, realPath(folder) ?? folder)) continue;
      if (applies(path)) modes.set(path, mode);
      if (path !== given && mode !== "hidden") aliases.set(given, path);
    }
  }
  const isUnseen = (path: string) => !isVisible(modeAt(modes, path));
  const linked = entriesOf(dataDir).filter((entry) => entry.isSymbolicLink() && isServerFile(entry.name));
  const secrets = [dataDir, ...linked.map(({ name }) => join(dataDir, name)), ...postgresPaths()];

  add("hidden", [...hidden, dataDir]);
  add("private", ["/tmp", boundary.home], (path) => path !== "/");
  add("read", readOnly);
  add("write", write);
  add("throwaway", throwaway);
  add("read", productPaths(writable), (path) => modeAt(modes, path) === "write");
  add("read", [...system, ...programs], (path) => isUnseen(path) && !modes.has(path));
  add("read", read, isUnseen);
  add("hidden", [...secrets, ...rootSecrets()]);
  add("hidden", hostSockets([...read, ...write]));

  const data = realPath(dataDir);
  const rules = pinned(modes)
    .filter(({ path, mode }) => {
      const around = path === "/" ? "hidden" : modeAt(modes, dirname(path));
      // The data folder's own rule makes a write to it fail, where it would otherwise be dropped in silence.
      if (mode === "hidden") return isVisible(around) || path === data;
      return mode !== "read" || around !== "read";
    })
    .toSorted((a, b) => a.path.length - b.path.length);
  const outermost = [...aliases].filter(([path]) => !foldersAbove([path]).some((at) => aliases.has(at)));
  const links = outermost.filter(([path]) => !isVisible(modeAt(modes, path)));
  return { rules, links: links.map(([path, to]) => ({ path, to })) };
}

const isServerFile = (name: string) => /^(config\.ya?ml|needs-you\.|backups?$)/.test(name);

export const isVisible = (mode: FileMode) => mode !== "hidden" && mode !== "private";

export function modeAt(modes: Map<string, FileMode>, path: string): FileMode {
  return modes.get(path) ?? (path === "/" ? "hidden" : modeAt(modes, dirname(path)));
}

/** A protected path could be swapped by renaming a folder above it, but one that has a rule cannot be renamed. */
function pinned(modes: Map<string, FileMode>): FileRule[] {
  const guarded = [...modes].filter(([, mode]) => mode === "read" || mode === "hidden").map(([path]) => path);
  const pins = foldersAbove(guarded).filter((path) => !modes.has(path) && modeAt(modes, path) === "write");
  return [
    ...[...modes].map(([path, mode]) => ({ path, mode })),
    ...pins.map((path) => ({ path, mode: "write" as const })),
  ];
}

/** A socket can be connected to even in a read-only folder, so those that nobody granted are hidden. */
function hostSockets(granted: string[]): string[] {
  const bound = new Set(textOf("/proc/net/unix").match(/(?<= )\/.*$/gm));
  return [...bound].filter((path) => !granted.some((folder) => isWithin(path, folder)));
}

/** What the server runs from. The rest of a checkout stays open, since it may be a project itself. */
function productPaths(writable: string[]): string[] {
  const entries = ["bin", "dist", "out", "flows", "node_modules", "prisma/migrations"];
  if (existsSync(join(packageRoot, "server"))) return entries.map((entry) => join(packageRoot, entry));
  // npm puts our dependencies beside us. A project's own `node_modules` has to stay writable.
  const beside = dirname(packageRoot);
  const isOurs = basename(beside) === "node_modules" && !writable.includes(dirname(beside));
  return [isOurs ? beside : packageRoot];
}

/** A unix socket lets PostgreSQL trust the user's name alone, and these files hold its passwords. */
function postgresPaths(): string[] {
  const { DATABASE_URL, PGHOST, PGPORT, PGPASSFILE, PGSERVICEFILE } = process.env;
  if (!DATABASE_URL) return [];
  const query = new URLSearchParams(DATABASE_URL.split("?")[1]);
  const url = URL.parse(DATABASE_URL);
  const port = query.get("port") || url?.port || PGPORT || "5432";
  const hosts = [
    query.get("host"),
    decodeURIComponent(url?.hostname ?? ""),
    PGHOST,
    "/var/run/postgresql",
    "/tmp",
  ];
  return [
    ...hosts.map((host) => `${host}/.s.PGSQL.${port}`),
    PGPASSFILE ?? join(homedir(), ".pgpass"),
    PGSERVICEFILE ?? join(homedir(), ".pg_service.conf"),
    query.get("sslkey") ?? "",
  ].filter((path) => path.startsWith("/"));
}
