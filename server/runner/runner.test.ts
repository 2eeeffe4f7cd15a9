import { readFileSync, rmSync, writeFileSync } from "node:fs";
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

test.each(["run", "prompt"])(
  "broken settings bring a %s step to a person, whatever its on_fail",
  async (kind) => {
    const server = await startServer({
      flows: { flow: { steps: { work: { [kind]: "true", on_fail: "end" } } } },
      script: [{ do: [{ report: { result: "" } }] }],
    });
    const config = join(server.dataDir, "config.yaml");
    const whole = readFileSync(config);
    writeFileSync(config, "concurency: 2\n");
    const id = await server.start("flow");
    await server.waitAt(id, { cause: "failed", question: expect.stringContaining("concurency") });
    writeFileSync(config, whole);
    await server.act(id, "retry");
    await server.until(id, { status: "done", result: "" });
  },
);

test("a missing worktree is brought to a person, whatever the step's on_fail", async () => {
  const steps = { where: { run: "pwd" }, gate: { ask: "Go?" }, work: { run: "true", on_fail: "end" } };
  const server = await startServer({ flows: { flow: { steps } }, git: true });
  const id = await server.start("flow");
  rmSync((await server.until(id, { status: "waiting" })).steps.where.result, { recursive: true });
  await server.act(id, "answer", { answer: "go" });
  await server.waitAt(id, { cause: "failed", question: expect.stringContaining("is missing") });
});
