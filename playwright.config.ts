import { defineConfig } from "@playwright/test";
import { findChromium } from "./scripts/find-chromium.ts";
import { compileCache } from "./test/test-cache.ts";

// A developer's own database must never reach a server that a test starts.
delete process.env.DATABASE_URL;
process.env.NODE_COMPILE_CACHE = compileCache;

// Each test starts a server of its own, so there is none here.
export default defineConfig({
  testDir: "e2e",
  fullyParallel: true,
  workers: 3,
  forbidOnly: Boolean(process.env.CI),
  retries: process.env.CI ? 1 : 0,
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 30_000 },
  use: {
    actionTimeout: 30_000,
    screenshot: "only-on-failure",
    launchOptions: { executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] },
  },
});
