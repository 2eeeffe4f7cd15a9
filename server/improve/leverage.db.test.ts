import { expect, test } from "vitest";
import { startServer } from "../../test/server.ts";

const ended = (server, id) => expect.poll(async () => (await server.get(id)).lane).toBe("ended");

async function runAll(server, flow, cases) {
  for (const args of cases) await ended(server, await server.start(flow, args));
}

const mode = { mode: { default: "" } };

test("a step that failed in 2 of 6 ranks first, and one that passed on a retry is weak", async () => {
  const server = await startServer({
    flows: {
      ship: {
        args: mode,
        steps: {
          flaky: {
            gates: [{ contains: "ok" }],
            set: { is: '{% if args.mode != "flaky" or steps.flaky.runs > 1 %}ok{% endif %}' },
            retries: 1,
          },
          test: { set: { is: "{{ args.mode }}" }, gates: [{ matches: '"(|flaky)"}' }], on_fail: "fail" },
          b: { set: { n: 1 } },
          a: { set: { n: 1 } },
        },
      },
    },
  });
  await runAll(server, "ship", [{ mode: "bad" }, { mode: "bad" }]);
  expect(await server.api("/flows/ship/leverage")).toMatchObject({
    items: [],
    message: expect.stringContaining("too little"),
  });

  await runAll(server, "ship", [{ mode: "flaky" }, { mode: "flaky" }, { mode: "flaky" }, {}]);
  expect((await server.api("/flows/ship/leverage")).items).toEqual([
    { step: "test", signal: "failing", leverage: 0.667 },
    { step: "flaky", signal: "weak", leverage: 0.5 },
    { step: "a", signal: "cost", leverage: 0 },
    { step: "b", signal: "cost", leverage: 0 },
  ]);
  expect((await server.api("/flows/ship/leverage?limit=4")).items[0]).toEqual({
    step: "flaky",
    signal: "weak",
    leverage: 0.75,
  });
  expect((await server.send("/flows/ship/leverage?limit=51")).status).toBe(400);
  expect((await server.send("/flows/shop/leverage")).status).toBe(404);
});

test("an agent's question counts as waiting, a planned ask does not, and a step pays for its children", async () => {
  const server = await startServer({
    flows: {
      ship: {
        args: mode,
        steps: {
          plan: { prompt: "Plan {{ args.mode }}" },
          each: { for_each: "'a' | split: ','", prompt: "Build {{ item }}" },
          review: { ask: "Ship it?" },
        },
      },
    },
    script: [
      {
        when: "You are the Proposer",
        do: [{ report: { action: "answer", answer: "yes", proposal: "Fine" } }],
      },
      { when: "## Answer", do: [{ report: { result: "x".repeat(10_000) } }] },
      { when: "Plan unsure", do: [{ report: { question: "Which?" } }] },
      { when: "Plan", do: [{ usage: { usd: 1, tokens: 1 } }, { report: { result: "planned" } }] },
      { when: "Build", do: [{ usage: { usd: 6, tokens: 1 } }, { report: { result: "built" } }] },
    ],
  });
  const ids = await Promise.all(["unsure", "", ""].map((mode) => server.start("ship", { mode })));
  await server.act(ids[0], "answer", { answer: "That one" });
  for (const id of ids) await server.waitAt(id, { step: "review" });
  await server.act(ids[0], "answer", { answer: "yes" });
  await server.act(ids[1], "answer", { answer: "yes" });
  await server.act(ids[2], "propose");
  const { proposal } = await server.waitAt(ids[2], { proposal: { action: "answer" } });
  await server.api(`/flow-runs/${ids[2]}/take`, { run_id: proposal.run_id });
  for (const id of ids) await server.until(id, { status: "done" });

  const insights = await server.api("/flows/ship/insights");
  expect(insights.steps).toMatchObject([
    { step: "plan", signal: "waiting", leverage: 0.5, shares: { cost: 0.1 } },
    { step: "each", signal: "cost", leverage: 0.45 },
    { step: "review", leverage: 0 },
  ]);
  expect(insights.totals).toMatchObject({ waits: 4, planned_waits: 3, proposals: 1, proposals_taken: 1 });
});

test("the last ended flow runs are found through an index, with no sorting", async ({ skip }) => {
  const { app } = await startServer();
  skip(app.db.dialect !== "sqlite");
  const plan = await app.db.prisma.$queryRaw`EXPLAIN QUERY PLAN SELECT "state" FROM "FlowRun"
    WHERE "flow" = 'a' AND "projectId" = 1 AND "lane" = 'ended' ORDER BY "since" DESC, "id" DESC LIMIT 10`;
  expect(plan.map(({ detail }) => detail)).toEqual([
    expect.stringContaining("flow=? AND projectId=? AND lane=?"),
  ]);
});
