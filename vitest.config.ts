import { globSync, readFileSync } from "node:fs";
import { defineConfig } from "vitest/config";
import { compileCache } from "./test/test-cache.ts";

const cwd = import.meta.dirname;
const folders = "{app,bin,scripts,server,test}";

/** A test file that changes modules, globals or the environment gets a process of its own. The others share one. */
const changesProcess = /vi\.(mock|resetModules|stub|useFake|spyOn)|process\.env\.\w+ =|test\/boundary\.ts/;

function project(
  name: string,
  files: { include: string[]; exclude?: string[] },
  isolate: boolean,
  globalSetup: string[],
) {
  return {
    // Inheriting from the root would repeat its set-up for each project.
    extends: false,
    resolve: { alias: { "@/": `${cwd}/` } },
    test: {
      name: isolate ? `${name}-isolated` : name,
      ...files,
      isolate,
      globalSetup,
      retry: process.env.CI ? 1 : 0,
      testTimeout: 60_000,
      hookTimeout: 60_000,
      maxWorkers: 3,
      expect: { poll: { timeout: 30_000, interval: 25 } },
      // A developer's own database must never reach a server that a test starts.
      env: { DATABASE_URL: "", NEEDS_YOU_LOG_LEVEL: "warn", NODE_COMPILE_CACHE: compileCache },
    },
  };
}

function projects(name: string, pattern: string, globalSetup: string[] = []) {
  const all = `${folders}/**/${pattern}`;
  const isolated = globSync(all, { cwd })
    .filter((file) => changesProcess.test(readFileSync(`${cwd}/${file}`, "utf8")))
    // Folders in app/ have parentheses and brackets in their names.
    .map((file) => file.replaceAll(/[()[\]]/g, "\\$&"));
  return [
    project(name, { include: [all], exclude: isolated }, false, globalSetup),
    project(name, { include: isolated }, true, globalSetup),
  ];
}

export default defineConfig({
  test: {
    globalSetup: "test/build-server.ts",
    maxWorkers: 3,
    projects: [
      ...projects("sqlite", "*.test.{ts,tsx}"),
      ...(process.env.TEST_DATABASE_URL ? projects("postgres", "*.db.test.ts", ["test/postgres.ts"]) : []),
    ],
  },
});
