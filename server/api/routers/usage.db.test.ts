import { expect, test, vi } from "vitest";
import { tempFolder } from "../../../test/git.ts";
import { startServer } from "../../../test/server.ts";
import { bookSpend, dayOf } from "../../store/ledger.ts";

const done = { report: { result: "done" } };
const daysAgo = (days) => new Date(new Date().setDate(new Date().getDate() - days));

function book(server, { id, projectId = 1, runId, ago, ...spent }) {
  vi.setSystemTime(daysAgo(ago));
  const flowRun = { id, projectId, name: "priced", ancestors: [] };
  const booked = bookSpend(server.app, flowRun, runId, { ...spent, unpriced: 0 });
  vi.useRealTimers();
  return booked;
}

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
  const earlier = dayOf(daysAgo(10));
  await book(server, { id: 99, projectId: docs.id, runId: 9999, ago: 10, usd: 3, tokens: 7, ms: 1 });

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

test("the sums that are kept equal those of the runs, also for flow runs that began before the period", async () => {
  const server = await startServer({ runner: false });
  let seed = 7;
  const random = (below) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  for (let ago = 8; ago >= 0; ago--)
    for (let count = 0; count < 12; count++) {
      const id = 1 + random(8) + 3 * (8 - ago);
      const amounts = { usd: random(4), tokens: random(5), ms: random(1000) };
      await book(server, { id, runId: id * 10 + random(3), ago, ...amounts });
    }

  const runs = await server.app.db.prisma.spend.findMany();
  const sumOf = (some) => {
    const sum = (part) => some.reduce((soFar, run) => soFar + run[part], 0);
    return { usd: sum("usd"), tokens: sum("tokens"), ms: sum("ms") };
  };
  for (const days of [1, 3, 6, 366])
    for (const sort of ["usd", "tokens", "ms"]) {
      const within = runs.filter(({ day }) => day >= dayOf(daysAgo(days - 1)));
      const top = [...Map.groupBy(within, (run) => run.flowRunId)]
        .map(([id, own]) => ({ id, ...sumOf(own) }))
        .sort((a, b) => b[sort] - a[sort] || b.tokens - a.tokens || b.ms - a.ms || b.id - a.id);
      expect(await server.api(`/usage?days=${days}&sort=${sort}&limit=3`)).toMatchObject({
        total: sumOf(within),
        flow_runs: top.slice(0, 3),
      });
    }
});
