import { execFileSync } from "node:child_process";

/** Tests that spawn the program run what is in dist/, so it is brought up to date once, before any of them. */
export default function buildServer() {
  execFileSync("npm", ["run", "--silent", "build:server"], { stdio: "inherit" });
}
