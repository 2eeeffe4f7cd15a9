import { rmSync } from "node:fs";
import { join, relative } from "node:path";
import { Refusal } from "../errors.ts";
import { type Boundary, type HomeFile, widen } from "./boundary.ts";
import { cacheSettings } from "./caches.ts";
import { processEnvironment } from "./environment.ts";
import { type FileRules, fileRules, isVisible } from "./file-rules.ts";
import { linkHome } from "./kept-home.ts";
import { bridgeVariables } from "./network/bridge.ts";
import { type Network, openNetwork } from "./network/open-network.ts";
import { isWithin, realPath } from "./paths.ts";
import { describeNoSandbox, findSandbox, type Sandbox } from "./sandbox.ts";
import { fillHome, makeScratch, removeScratch, scratchRoot } from "./scratch.ts";
import { settingsLocations, toolSettings } from "./tool-settings.ts";
import { programPaths, toolchainPaths } from "./toolchains.ts";

type Env = Record<string, string>;
type Program = { path: string; cwd: string; env: Env | undefined };

const loaderVariable = /^(LD_|DYLD_|GCONV_PATH$)/;

export type Confinement = {
  /** What goes before the command. */
  prefix: string[];
  env: Env;
  /** It has a PID namespace, so the kernel ends what the program leaves behind. */
  contained: boolean;
  /** Closes its network and removes its private folders. */
  release(): void;
};

/** Prepares all that one program needs to start inside a boundary. */
export async function confine(boundary: Boundary, program: Program): Promise<Confinement> {
  const sandbox = boundary.sandbox === "off" ? undefined : await findSandbox();
  if (sandbox && !("problem" in sandbox)) return enter(sandbox, boundary, program);
  if (sandbox && boundary.sandbox === "required")
    throw new Refusal("unavailable", `Agents and commands need a sandbox, but ${describeNoSandbox(sandbox)}`);
  const env = { ...processEnvironment(boundary), ...boundary.variables, ...program.env };
  return { prefix: [], env, contained: false, release() {} };
}

async function enter(sandbox: Sandbox, given: Boundary, { path, cwd, env: own }: Program) {
  const boundary = withTools(given);
  // First, since only a folder that exists can be hidden.
  const scratch = makeScratch();
  const inherited = processEnvironment(boundary);
  // A program in the workspace could be a link that a step left, to have its target shown.
  const programs = [path, process.execPath].filter((each) => !isWithin(each, cwd)).flatMap(programPaths);
  // A step's own `env` may come from a template, so it cannot make anything readable.
  const files = fileRules(boundary, [
    ...toolchainPaths({ ...inherited, ...boundary.variables }),
    ...programs,
  ]);
  let network: Network | undefined;
  function release() {
    network?.close();
    for (const path of boundary.forbidden ?? []) rmSync(path, { recursive: true, force: true });
    removeScratch(scratch);
  }
  try {
    network = await openNetwork(boundary, sandbox.mounts ? scratch.sockets : undefined);
    const visible = visibleInHome(boundary.home, files);
    // Without mounts the private home is at another path, and links lead to what is visible in the real one.
    if (sandbox.mounts) fillHome(scratch, boundary.homeFiles, Object.keys(visible));
    else fillHome(scratch, { ...boundary.homeFiles, ...visible }, []);
    const folders = sandbox.mounts
      ? { HOME: boundary.home, TMPDIR: "/tmp", ...bridgeVariables }
      : { HOME: scratch.home, TMPDIR: scratch.tmp };
    if (boundary.keptHome) {
      const names = Object.keys({ ...boundary.homeFiles, ...visible });
      const shown = names.filter((name) => !isWithin(join(boundary.home, name), boundary.dataDir));
      linkHome(boundary.keptHome, folders.HOME, shown);
      folders.HOME = boundary.keptHome;
    }
    for (const name of Object.keys(inherited)) if (isReplaced(name)) delete inherited[name];
    // These choose the libraries that a program loads, so the sandbox's own program must not start with them.
    const all = Object.entries({
      ...inherited,
      ...network.variables,
      ...folders,
      ...boundary.variables,
      ...own,
    });
    const { late = [], early = [] } = Object.groupBy(all, ([name]) =>
      loaderVariable.test(name) ? "late" : "early",
    );
    const prefix = await sandbox.command({
      ...files,
      scratch,
      network,
      cwd,
      nests: boundary.nests,
      late: Object.fromEntries(late),
    });
    return { prefix, env: Object.fromEntries(early), contained: sandbox.mounts, release };
  } catch (error) {
    release();
    throw error;
  }
}

/** The boundary's own variables and home files come last, so that they win. */
function withTools(boundary: Boundary): Boundary {
  const { variables, homeFiles } = boundary;
  const tools = toolSettings(boundary);
  const caches = boundary.cache ? cacheSettings(boundary.cache, tools.homeFiles ?? {}) : {};
  return widen(boundary, tools, caches, { variables, homeFiles, hidden: [scratchRoot] });
}

/** These name places and proxies outside the sandbox. */
function isReplaced(name: string): boolean {
  return (
    settingsLocations.includes(name) || /^(npm_config_(https?_)?proxy|NPM_CONFIG_CACHE|TMP|TEMP)$/i.test(name)
  );
}

/** The outermost paths in the real home that stay visible, each as a link from its place in the private one. */
function visibleInHome(given: string, { rules, links }: FileRules): Record<string, HomeFile> {
  const home = realPath(given) ?? given;
  const paths = [...rules.filter(({ mode }) => isVisible(mode)), ...links]
    .map(({ path }) => path)
    .filter((path) => path !== home && isWithin(path, home));
  const outermost = paths.filter((path) => !paths.some((other) => other !== path && isWithin(path, other)));
  return Object.fromEntries(outermost.map((path) => [relative(home, path), { linkTo: path }]));
}
