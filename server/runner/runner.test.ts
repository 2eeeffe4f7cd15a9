import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startServer } from "../../test/server.ts";

test("a run that has no slot when the background route replies stays queued until the next call", async () => {
  const server = await startServer({
    flows: { flow: { steps: { work: { run: "echo ran >> ran; until [ -e go ]; do sleep 0.05; done" } } } },
    settings: { concurrency: 1 },
    runner: false,
  });
  const { runner } = server.app;
  await Promise.all([server.start("flow"), server.start("flow")]);
  const driving = runner.drive(2000);
  await expect.poll(() => server.lines("ran")).toHaveLength(1);
  expect(await driving).toBe(1);
  writeFileSync(join(server.projectDir, "go"), "");
  await expect.poll(() => runner.liveRuns).toBe(0);
  expect(server.lines("ran")).toHaveLength(1);
  expect(await server.api("/worker", {})).toEqual({ started: 1 });
  expect(server.lines("ran")).toHaveLength(2);
});
