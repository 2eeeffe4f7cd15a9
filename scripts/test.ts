import { spawnSync } from "node:child_process";
import which from "which";
import "./build.ts";
import { findChromium } from "./find-chromium.ts";

const missing = () => [
  ...(findChromium() ? [] : ["chromium"]),
  ...(process.platform !== "linux" || which.sync("bwrap", { nothrow: true }) ? [] : ["bubblewrap"]),
  ...(which.sync("ps", { nothrow: true }) ? [] : ["procps"]),
];

if (missing().length > 0) {
  console.log(`Installing ${missing().join(" and ")}…`);
  spawnSync("scripts/install-debian.sh", missing(), { stdio: "inherit" });
}
if (missing().length > 0) {
  console.error(
    `The tests need ${missing().join(" and ")}. On Debian: sudo apt-get install ${missing().join(" ")}\n` +
      "CHROMIUM_PATH can name a Chrome or Chromium that is not on the PATH.",
  );
  process.exit(1);
}

const suites = [
  spawnSync("vitest", ["run"], { stdio: "inherit" }),
  spawnSync("playwright", ["test"], { stdio: "inherit" }),
];
process.exit(suites.every(({ status }) => status === 0) ? 0 : 1);
