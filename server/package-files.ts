import { join } from "node:path";

/** Holds flows/, prisma/ and public/. This file runs from server/ or from dist/, both one below it. */
export const packageRoot = join(import.meta.dirname, "..");

/** The file to give `process.execPath` for server/NAME.main.ts, as in `programPath("demo/agent")`. */
export function programPath(name: string): string {
  return import.meta.filename.endsWith(".ts")
    ? join(packageRoot, "server", `${name}.main.ts`)
    : join(packageRoot, "dist", `${name}.main.js`);
}

/** What those programs load. */
export const ownPrograms = (import.meta.filename.endsWith(".ts") ? ["server", "node_modules"] : ["dist"])
  .concat("package.json")
  .map((name) => join(packageRoot, name));
