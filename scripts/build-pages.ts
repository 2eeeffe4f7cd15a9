import { execFileSync } from "node:child_process";
import { whenChanged } from "./when-changed.ts";

// Pages import pure modules from the server too.
const inputs = ["{app,public,server}/**", "package-lock.json", "{next,postcss}.config.js"];

await whenChanged({ inputs, output: ".next" }, () => {
  execFileSync(process.execPath, ["node_modules/next/dist/bin/next", "build"], {
    stdio: ["ignore", process.stderr, process.stderr],
    env: { ...process.env, NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" },
  });
});
