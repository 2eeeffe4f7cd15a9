import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../../test/git.ts";
import { startServer } from "../../test/server.ts";

test("set-up holds no slot and is its own row, and a permission counts against its step", async () => {
  const gate = join(tempFolder(), "go");
  const server = await startServer({
    git: true,
    settings: { concurrency: 1 },
    flows: {
      asks: { steps: { first: { run: "true" }, work: { prompt: "Work", permissions: "ask" } } },
      here: { workspace: "project", steps: { only: { run: "true" } } },
    },
    script: [{ do: [{ ask: { command: "make" } }, { report: { result: "ok" } }] }],
  });
  await server.app.db.prisma.project.updateMany({
    data: { setup: `until [ -e ${gate} ]; do sleep 0.05; done` },
  });
  const ids = [await server.start("asks")];
  await server.until(ids[0], { lane: "running", run: { setting_up: true } });
  await server.until(await server.start("here"), { status: "done" });
  writeFileSync(gate, "");
  ids.push(await server.start("asks"), await server.start("asks"));
  for (const id of ids) {
    await server.act(id, "allow");
    await server.until(id, { status: "done" });
  }

  const history = await server.history(ids[0]);
  expect(history.slice(1, 4).map(({ type }) => type)).toEqual([
    "set_up_started",
    "set_up_ended",
    "run_started",
  ]);
  const { items } = await server.api("/flows/asks/leverage");
  expect(items[0]).toEqual({ step: "work", signal: "waiting", leverage: 1.5 });
  expect(items).toContainEqual({ step: "(set-up)", signal: "duration", leverage: expect.any(Number) });
});

test("a set-up command that is stored for a folder outside git is shown as never running", async () => {
  const server = await startServer({ flows: { work: { steps: { work: { run: "true" } } } } });
  await server.app.db.prisma.project.updateMany({ data: { setup: "npm ci" } });
  expect((await server.api("/forges")).projects).toMatchObject([
    { problem: expect.stringContaining("never runs") },
  ]);
  const id = await server.start("work");
  await server.until(id, { status: "done" });
  const [{ run_id }] = await server.history(id, "run_started");
  expect(JSON.stringify(await server.api(`/flow-runs/${id}/runs/${run_id}/log`))).toContain("never runs");
});
