// Runs before any dependency is there, on the system's Node.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const packagesOf = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")).packages : {});
const installed = packagesOf("node_modules/.package-lock.json");
const isMissing = ([path, { version, optional }]) =>
  path && !optional && installed[path]?.version !== version;

if (
  Object.entries(packagesOf("package-lock.json")).some(isMissing) ||
  !existsSync("node_modules/.bin/node")
) {
  console.log("Installing dependencies…");
  // The system's Node may be older than some of them ask for, but they run on the one installed here.
  const options = ["--include=dev", "--include=optional", "--no-audit", "--no-fund", "--loglevel=error"];
  process.exit(spawnSync("npm", ["ci", ...options], { stdio: "inherit" }).status ?? 1);
}
