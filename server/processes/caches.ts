import { existsSync, lstatSync, mkdirSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Boundary, HomeFile } from "./boundary.ts";
import { entriesOf } from "./paths.ts";

/** Caches that no variable can move alone, by their place in the home folder. */
const linked = {
  ".cargo/registry": "cargo-registry",
  ".cargo/git": "cargo-git",
  ".m2/repository": "maven",
  ".gradle": "gradle",
};

/** Sends package managers to a project's cache folder. The user's own caches hold code that they run later. */
export function cacheSettings(cache: string, homeFiles: Boundary["homeFiles"]): Partial<Boundary> {
  const at = (name: string) => join(cache, name);
  mkdirSync(cache, { recursive: true });
  const links: Record<string, HomeFile> = { ".cargo/.package-cache": { linkTo: at("cargo.lock") } };
  for (const [place, name] of Object.entries(linked)) {
    if (!lstatSync(at(name), { throwIfNoEntry: false })) mkdirSync(at(name), { recursive: true });
    links[place] = { linkTo: at(name) };
  }
  // pnpm cannot hard-link across mounts, and unless it is told otherwise then puts its store in the workspace.
  const pnpm = homeFiles[".config/pnpm/rc"];
  const pnpmSettings = `${pnpm && "text" in pnpm ? pnpm.text : ""}\nstore-dir=${at("pnpm-store")}\n`;
  const puppeteer = join(homedir(), ".cache/puppeteer");
  return {
    write: [cache],
    read: [puppeteer, ...lendBrowsers(at("ms-playwright"))],
    homeFiles: { ...links, ".config/pnpm/rc": { text: pnpmSettings } },
    variables: {
      XDG_CACHE_HOME: cache,
      npm_config_cache: at("npm"),
      pnpm_config_store_dir: at("pnpm-store"),
      YARN_GLOBAL_FOLDER: at("yarn-berry"),
      BUN_INSTALL_CACHE_DIR: at("bun"),
      PIP_CACHE_DIR: at("pip"),
      UV_CACHE_DIR: at("uv"),
      GOCACHE: at("go-build"),
      GOMODCACHE: at("go-modules"),
    },
  };
}

/** Playwright finds the browsers that the user has installed, and can still install others for the project. */
function lendBrowsers(folder: string): string[] {
  const caches = process.platform === "darwin" ? "Library/Caches" : ".cache";
  const own = join(process.env.XDG_CACHE_HOME || join(homedir(), caches), "ms-playwright");
  const browsers = entriesOf(own).filter(({ name }) => /-\d+$/.test(name));
  for (const { name } of browsers.filter(({ name }) => !existsSync(join(folder, name)))) {
    try {
      mkdirSync(folder, { recursive: true });
      if (lstatSync(folder).isDirectory()) symlinkSync(join(own, name), join(folder, name));
    } catch {
      // A step has put something else there, which Playwright will report.
    }
  }
  return browsers.length > 0 ? [own] : [];
}
