import { existsSync, readlinkSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { LRUCache } from "lru-cache";
import { entriesOf, foldersAbove, isWithin, realPath } from "./paths.ts";

/** Folders that hold every version of a tool, so that a project can choose one. */
const versionManager =
  /^.*\/(\.(nvm|fnm|volta|nodenv|pyenv|rbenv|rvm|goenv|asdf|sdkman|ghcup|opam|linuxbrew)|\.local\/share\/(mise|fnm|pnpm))(?=\/|$)/;

/** In the home folder, what the programs in one folder need from others. */
const companions: Record<string, string[]> = {
  ".cargo/bin": [".rustup"],
  ".local/bin": [".local/lib", ".local/share/uv/python"],
  ".asdf/shims": [".tool-versions"],
  ".local/share/mise/shims": [".tool-versions", ".config/mise"],
};

/** Variables that name a tool, or the certificates to trust. */
const locations = [
  ...["JAVA_HOME", "GOROOT", "RUSTUP_HOME", "PYENV_ROOT", "NVM_DIR", "DOTNET_ROOT", "ANDROID_HOME"],
  ...["PLAYWRIGHT_BROWSERS_PATH", "PUPPETEER_CACHE_DIR", "COREPACK_HOME", "PIP_FIND_LINKS"],
  ...["SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"],
  ...["PIP_CERT", "GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO", "AWS_CA_BUNDLE"],
];

const scanned = new LRUCache<string, string[]>({ max: 200 });

/** What must be readable for the programs on a PATH to run. */
export function toolchainPaths(env: Record<string, string>): string[] {
  const folders = new Set((env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder)));
  const named = locations.flatMap((name) => env[name] ?? []).filter((path) => isAbsolute(path));
  return [...[...folders].flatMap(pathsOfFolder), ...named].filter((path) => !holdsHome(path));
}

function pathsOfFolder(given: string): string[] {
  const folder = resolve(given);
  // The system's own are large, and lead nowhere else.
  if (/^(\/usr)?\/s?bin$/.test(folder) || !existsSync(folder)) return [];
  const key = `${homedir()} ${folder} ${statSync(folder).mtimeMs}`;
  const paths = scanned.get(key) ?? outermost([...new Set(scan(folder))]);
  scanned.set(key, paths);
  return paths;
}

/** Each path costs every sandbox a look-up, and one `node_modules/.bin` leads to hundreds. A link may lead outside. */
function outermost(paths: string[]): string[] {
  const all = new Set(paths);
  const isCovered = (path: string) => foldersAbove([path]).some((folder) => all.has(folder));
  return paths.filter((path) => !isCovered(path) || (realPath(path) ?? path) !== path);
}

function scan(folder: string): string[] {
  const needed = Object.entries(companions).find(([name]) => join(homedir(), name) === folder)?.[1] ?? [];
  const links = entriesOf(folder).filter((entry) => entry.isSymbolicLink());
  return [
    installationOf(folder) ?? folder,
    ...needed.map((name) => join(homedir(), name)),
    ...links.flatMap(({ name }) => {
      const link = join(folder, name);
      const isFile = realPath(link) && statSync(link).isFile();
      return isFile ? programPaths(resolve(folder, readlinkSync(link))) : [];
    }),
  ];
}

/** What must be readable for one program or script to run: the file, or the installation that it is part of. */
export function programPaths(file: string): string[] {
  const real = realPath(file);
  if (!real) return [];
  // Node looks for a script's packages, and for its module type, in each folder above it.
  const packages = /\.[cm]?[jt]s$/.test(real)
    ? foldersAbove([real]).flatMap((folder) => [join(folder, "node_modules"), join(folder, "package.json")])
    : [];
  return [file, installationOf(dirname(real)) ?? real, ...packages].filter((path) => !holdsHome(path));
}

function installationOf(folder: string): string | undefined {
  const whole = versionManager.exec(folder) ?? /^.*?\/node_modules(?=\/|$)/.exec(folder);
  if (whole) return whole[0];
  const prefix = dirname(folder);
  const isShared = holdsHome(prefix) || prefix === join(homedir(), ".local");
  if (isShared || !/^s?bin$/.test(basename(folder))) return undefined;
  return ["lib", "libexec", "share"].some((name) => existsSync(join(prefix, name))) ? prefix : undefined;
}

function holdsHome(path: string): boolean {
  return isWithin(homedir(), path);
}
