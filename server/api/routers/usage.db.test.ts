import { expect, test } from "vitest";
import { tempFolder } from "../../../test/git.ts";
import { startServer } from "../../../test/server.ts";
import { dayOf } from "../../store/ledger.ts";

const done = { report: { result: "done" } };

test("usage adds up by day, project, flow and flow run, and keeps an unknown cost apart from the known part", async () => {
  const server = await startServer({
    flows: {
      priced: { steps: { a: { prompt: "Priced" } } },
      unpriced: { steps: { a: { prompt: "Local" } } },
    },
    script: [
      { when: "Priced", do: [{ usage: { tokens: 100, usd: 0.1 } }, done] },
      { when: "Local", do: [{ usage: { tokens: 5000 } }, done] },
    ],
  });
  const { prisma } = server.app.db;
  await prisma.project.updateMany({ data: { budget: '{"usd":5}' } });
  await prisma.ledger.create({ data: { key: `project:1:${dayOf(new Date())}`, raisedUsd: 2 } });
  for (const flow of ["priced", "priced", "unpriced"])
    await server.until(await server.start(flow), { status: "done" });
  const docs = await server.api("/projects", { path: tempFolder(), name: "docs" });
  const earlier = dayOf(new Date(new Date().setDate(new Date().getDate() - 10)));
  await prisma.spend.create({
    data: {
      runId: 9999,
      flowRunId: 99,
      projectId: docs.id,
      flow: "priced",
      day: earlier,
      usd: 3,
      unpriced: 0,
      tokens: 7,
      ms: 1,
    },
  });

  const usage = await server.api("/usage");
  const today = { usd: null, known_usd: 0.2, tokens: 5200 };
  expect(usage).toMatchObject({
    total: { usd: null, known_usd: 3.2, tokens: 5207 },
    projects: [
      { project: "docs", usd: 3 },
      { project: "shop", ...today },
    ],
    flows: [
      { flow: "priced", project: "docs" },
      { flow: "priced", project: "shop", usd: 0.2, tokens: 200 },
      { flow: "unpriced", usd: null, known_usd: 0 },
    ],
    flow_runs: [{ id: 99, usd: 3 }, { usd: 0.1 }, { usd: 0.1 }, { id: 3, usd: null }],
    today: [
      { project: "shop", spent: today, budget: { usd: 7, tokens: null } },
      { project: "docs", budget: null },
    ],
  });
  expect(usage.days).toHaveLength(30);
  expect(usage.days.filter(({ tokens }) => tokens > 0)).toMatchObject([
    { day: earlier, usd: 3 },
    { day: dayOf(new Date()), ...today },
  ]);
  expect((await server.api("/usage?days=10")).total).toMatchObject(today);
  expect((await server.api("/usage?project=docs")).total).toEqual({ usd: 3, known_usd: 3, tokens: 7, ms: 1 });
  expect((await server.api("/usage?sort=tokens&limit=1")).flow_runs).toMatchObject([{ id: 3 }]);
  expect((await server.send("/usage?days=0&sort=name")).status).toBe(400);
});
