import { defineConfig } from "vitest/config";

const folders = "{app,bin,scripts,server,test}";

function project(name: string, files: string, globalSetup: string[] = []) {
  return {
    // Inheriting from the root would repeat its set-up for each project.
    extends: false,
    resolve: { alias: { "@/": `${import.meta.dirname}/` } },
    test: {
      name,
      include: [`${folders}/**/${files}`],
      globalSetup,
      retry: process.env.CI ? 1 : 0,
      testTimeout: 60_000,
      hookTimeout: 60_000,
      maxWorkers: 3,
      expect: { poll: { timeout: 30_000, interval: 25 } },
      // A developer's own database must never reach a server that a test starts.
      env: { DATABASE_URL: "", NEEDS_YOU_LOG_LEVEL: "warn" },
    },
  };
}

export default defineConfig({
  test: {
    globalSetup: "test/build-server.ts",
    maxWorkers: 3,
    projects: [
      project("sqlite", "*.test.{ts,tsx}"),
      ...(process.env.TEST_DATABASE_URL ? [project("postgres", "*.db.test.ts", ["test/postgres.ts"])] : []),
    ],
  },
});
