import { defineConfig } from "vitest/config";

const folders = "{app,bin,scripts,server,test}";
const sqlite = { name: "sqlite", include: [`${folders}/**/*.test.{ts,tsx}`] };
const postgres = {
  name: "postgres",
  include: [`${folders}/**/*.db.test.ts`],
  globalSetup: "test/postgres.ts",
};

export default defineConfig({
  resolve: { alias: { "@/": `${import.meta.dirname}/` } },
  test: {
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: 2,
    expect: { poll: { timeout: 30_000, interval: 25 } },
    // A developer's own database must never reach a server that a test starts.
    env: { DATABASE_URL: "" },
    projects: [sqlite, ...(process.env.TEST_DATABASE_URL ? [postgres] : [])].map((test) => ({
      extends: true,
      test,
    })),
  },
});
