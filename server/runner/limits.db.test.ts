import { expect, test } from "vitest";
import { startServer } from "../../test/server.ts";

const flows = { flow: { steps: { work: { prompt: "Work", max_runs: 1, on_fail: "end" } } } };
const works = { do: [{ report: { result: "ok" } }] };

test("an account with no quota left is a card at once, and Retry uses up no run", async () => {
  const error = {
    code: 429,
    message: "You exceeded your current quota",
    data: { code: "insufficient_quota" },
  };
  const server = await startServer({ flows, script: [{ times: 1, do: [{ error }] }, works] });
  const id = await server.start("flow");
  await server.waitAt(id, { cause: "limit", detail: { text: error.message } });
  expect((await server.send(`/flow-runs/${id}/try-now`, {})).body.error).toBe("action_not_available");
  await server.act(id, "retry");
  await server.until(id, { status: "done", result: "ok", steps: { work: { runs: 1 } } });
});

test("a paused run can be tried now, and a limit that will not lift becomes a card", async () => {
  const server = await startServer({ flows, script: [{ times: 8, do: [{ limit: true }] }, works] });
  const id = await server.start("flow");
  async function tryNow() {
    await server.until(id, { run: { paused: { reason: expect.any(String) } } });
    await server.api(`/flow-runs/${id}/try-now`, {});
  }
  for (let pause = 0; pause < 6; pause++) await tryNow();
  await server.waitAt(id, { cause: "limit", question: expect.stringContaining("after 7 tries") });
  await server.act(id, "retry");
  await tryNow();
  await server.until(id, { status: "done", result: "ok", steps: { work: { runs: 1 } } });
});

test("a run that the server cannot even start is a card, and does not stay queued", async () => {
  const server = await startServer({ flows, script: [works], runner: false });
  const id = await server.start("flow");
  await server.app.db.prisma.flowRun.update({ where: { id }, data: { projectId: 99, version: 50 } });
  await server.api("/worker", {});
  await server.waitAt(id, { cause: "interrupted", question: expect.stringContaining("could not execute") });
});
