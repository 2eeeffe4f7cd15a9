// Plain JavaScript, and the build in a process of its own: the server would otherwise keep their tools in memory.
import { spawnSync } from "node:child_process";

const { status } = spawnSync(process.execPath, ["scripts/build.ts"], { stdio: "inherit" });
if (status !== 0) process.exit(status ?? 1);

// npm runs scripts at the package's root, but paths on the command line mean the user's folder.
process.chdir(process.env.INIT_CWD ?? ".");
await import(new URL("../dist/cli.js", import.meta.url).href);
