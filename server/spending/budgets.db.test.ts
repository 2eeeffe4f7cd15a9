import { expect, test } from "vitest";
import { startServer } from "../../test/server.ts";
import { bookSpend, dayOf, spendOf } from "../store/ledger.ts";

const spends = (usage) => ({ do: [{ usage }, { report: { result: "ok" } }] });
const loop = (budget, more = {}) => ({ budget, ...more, steps: { work: { prompt: "Work", next: "work" } } });

test("at a spent budget the Proposer runs only when asked, and its raise goes on from there", async () => {
  const proposer = {
    when: "You are the Proposer",
    do: [
      { usage: { usd: 0.1, tokens: 1 } },
      { report: { action: "more_budget", usd: 0.5, proposal: "Nearly there" } },
    ],
  };
  const server = await startServer({
    flows: { loop: loop({ usd: 1 }, { propose: "auto" }) },
    script: [proposer, spends({ usd: 0.6, tokens: 100 })],
  });
  const id = await server.start("loop");
  await server.waitAt(id, {
    cause: "budget",
    question: "This flow run's budget of $1.00 is spent: $1.20 so far.",
    actions: ["more_budget", "propose", "stop"],
    proposal_error: expect.stringContaining("does not start by itself"),
  });
  expect(server.agent.prompts()).toHaveLength(2);
  await server.act(id, "propose");
  const wait = await server.waitAt(id, {
    proposal: { usd: 0.5 },
    question: expect.stringContaining("$1.30"),
  });
  expect((await server.get(id)).cost).toMatchObject({ usd: 1.3, tokens: 201 });
  expect((await server.send(`/flow-runs/${id}/more-budget`, { wait_id: wait.wait_id })).status).toBe(400);
  await server.api(`/flow-runs/${id}/take`, { run_id: wait.proposal.run_id });
  await server.waitAt(id, { question: "This flow run's budget of $1.50 is spent: $1.90 so far." });
});

test("a flow's spent budget holds a set step too", async () => {
  const steps = { work: { prompt: "Work" }, after: { set: { n: 1 } } };
  const server = await startServer({
    flows: { flow: { budget: { usd: 1 }, steps } },
    script: [spends({ usd: 2, tokens: 1 })],
  });
  const id = await server.start("flow");
  await server.waitAt(id, { cause: "budget", step: "after" });
  await server.act(id, "more-budget", { usd: 5 });
  await server.until(id, { status: "done", result: { n: 1 } });
});

test("tokens without a price show as an unknown cost, and a token budget still binds", async () => {
  const server = await startServer({
    flows: { loop: loop({ usd: 1, tokens: 150 }) },
    script: [spends({ tokens: 100 })],
  });
  await server.until(await server.start("loop"), {
    needs_you: { cause: "budget" },
    cost: { usd: null, tokens: 200 },
  });
});

test("a budget of minutes binds commands", async () => {
  const server = await startServer({
    flows: {
      slow: { budget: { minutes: 0.001 }, steps: { a: { run: "sleep 0.1" }, b: { run: "echo ran >> b" } } },
    },
  });
  const id = await server.start("slow");
  await server.waitAt(id, { cause: "budget", step: "b" });
  expect(server.lines("b")).toEqual([]);
  await server.act(id, "more-budget", { minutes: 5 });
  await server.until(id, { status: "done", steps: { b: { runs: 1 } } });
});

test("children count toward their parent's budget", async () => {
  const fan = {
    budget: { usd: 1 },
    args: { list: { type: "json" } },
    steps: { each: { for_each: "args.list", prompt: "Work" } },
  };
  const server = await startServer({ flows: { fan }, script: [spends({ usd: 0.5, tokens: 1 })] });
  const id = await server.start("fan", { list: [1, 2, 3] });
  await expect.poll(async () => (await server.api("/flow-runs?status=waiting")).items).toHaveLength(1);
  const [child] = (await server.api("/flow-runs?status=waiting")).items;
  expect(child.needs_you.question).toContain(`The budget of fan #${id}`);
  await server.act(child.id, "more-budget", { usd: 1 });
  await server.until(id, { status: "done", cost: { usd: 1.5 } });
});

test("a project's daily budget binds all its flow runs", async () => {
  const server = await startServer({
    flows: { one: { steps: { work: { prompt: "Work" } } } },
    script: [spends({ usd: 2, tokens: 1 })],
  });
  await server.app.db.prisma.project.updateMany({ data: { budget: JSON.stringify({ usd: 2 }) } });
  await server.until(await server.start("one"), { status: "done" });
  const id = await server.start("one");
  await server.waitAt(id, { cause: "budget", question: expect.stringContaining("Today's budget for shop") });
  await server.act(id, "more-budget", { usd: 1 });
  await server.until(id, { status: "done" });
});

test("a turn that goes on past the budget is cut off, and resumes when it is raised", async () => {
  const script = [
    { times: 1, do: [{ usage: { usd: 3, tokens: 1 } }, { hang: true }] },
    spends({ usd: 0.1, tokens: 1 }),
  ];
  const server = await startServer({
    flows: { long: { budget: { usd: 1 }, steps: { work: { prompt: "Work" } } } },
    script,
  });
  const id = await server.start("long");
  await server.until(id, { needs_you: { cause: "budget" }, cost: { usd: 3 } });
  await server.act(id, "more-budget", { usd: 5 });
  await server.until(id, { status: "done", steps: { work: { runs: 1 } } });
});

test("a run that a budget holds back, or that is stopped in the queue, is not counted", async () => {
  const server = await startServer({
    flows: { loop: loop({ tokens: 100 }) },
    script: [spends({ tokens: 100 })],
    runner: false,
  });
  const id = await server.start("loop");
  async function driveToBudget(runs) {
    const drive = () => server.api("/worker", {}).then(() => server.get(id));
    await expect.poll(drive).toMatchObject({ needs_you: { cause: "budget" }, steps: { work: { runs } } });
    await server.act(id, "more-budget", { tokens: 100 });
  }
  await driveToBudget(1);
  await driveToBudget(2);
  expect((await server.api(`/flow-runs/${id}/stop`, {})).steps.work.runs).toBe(2);
  expect(server.agent.prompts()).toHaveLength(2);
});

test("one card speaks for all that wait on a daily budget, and what is saved replaces a raise", async () => {
  const server = await startServer({
    flows: { once: { propose: "auto", steps: { work: { prompt: "Work" } } } },
    script: [spends({ usd: 2 })],
  });
  const setBudget = (budget) =>
    fetch(`${server.url}/api/projects/1`, {
      method: "PATCH",
      headers: { authorization: `Bearer ${server.token}`, "content-type": "application/json" },
      body: JSON.stringify({ budget }),
    }).then((reply) => reply.json());
  async function theCard(question) {
    const cards = async () => (await server.api("/flow-runs?status=waiting")).items;
    await expect.poll(cards).toMatchObject([{ needs_you: { question: expect.stringContaining(question) } }]);
    return (await cards())[0].id;
  }
  await server.until(await server.start("once"), { status: "done" });
  await setBudget({ usd: 1 });
  const ids = await Promise.all([1, 2, 3, 4].map(() => server.start("once")));
  const stopped = await theCard("of $1.00 is spent: $2.00 so far. 3 more flow runs will continue");
  const waits = await Promise.all(ids.map((id) => server.history(id, "wait")));
  expect(waits.flat()).toHaveLength(1);

  await server.act(stopped, "stop");
  const next = await theCard("2 more flow runs");
  await server.act(next, "more-budget", { usd: 0.5 });
  expect(await theCard("of $1.50 is spent")).toBe(next);
  expect((await server.api("/projects")).items).toMatchObject([
    { budget: { usd: 1 }, budget_today: { usd: 1.5 } },
  ]);
  expect((await setBudget({ usd: 1 })).budget_today).toEqual({ usd: 1 });
  await theCard("of $1.00 is spent");
  expect(server.agent.prompts()).toHaveLength(1);

  await server.act(next, "more-budget", { usd: 50 });
  for (const id of ids.filter((id) => id !== stopped))
    await server.until(id, { status: "done", steps: { work: { runs: 1 } } });
  await setBudget({ usd: 2 });
  const last = await server.start("once");
  await theCard("of $2.00 is spent");
  await setBudget(null);
  await server.until(last, { status: "done" });
});

test("a dollar budget asks once about a cost with no price, and holds no command for it", async () => {
  const work = { prompt: "Work" };
  const server = await startServer({
    flows: { blind: { budget: { usd: 5 }, steps: { a: work, b: { run: "true" }, c: work, d: work } } },
    script: [spends({ tokens: 100 })],
  });
  const id = await server.start("blind");
  await server.waitAt(id, { cause: "unpriced", step: "c", actions: ["allow", "stop"] });
  await server.act(id, "allow");
  await server.until(id, { status: "done", cost: { usd: null, tokens: 300 } });
});

test("an estimate binds, and says what it is on the card, in the cost and in the CSV", async () => {
  const server = await startServer({
    flows: { held: { budget: { usd: 1 }, steps: { go: { ask: "Go?" }, work: { prompt: "Work" } } } },
  });
  const id = await server.start("held");
  const spent = spendOf({ usd: 1.5, tokens: 900, ms: 2000, estimated: true });
  await bookSpend(server.app, await server.app.flowRuns.head(id), -1, spent);
  await server.act(id, "answer", { answer: "yes" });
  await server.until(id, {
    needs_you: { question: expect.stringContaining("$1.50 so far, as estimated from tokens.") },
    cost: { usd: 1.5, estimated: true },
  });
  expect((await server.api("/usage")).total).toMatchObject({ usd: 1.5, estimated: true });

  await server.app.db.prisma.project.updateMany({ data: { name: "=1+1;@a" } });
  const csv = (query) =>
    fetch(`${server.url}/api/usage.csv?${query}`, { headers: { authorization: `Bearer ${server.token}` } });
  expect((await (await csv("days=2&project=1")).text()).split("\r\n").slice(1)).toEqual([
    `"${dayOf(new Date())}","'=1+1;@a","held",${id},1.5,"estimated",900,2`,
    "",
  ]);
  expect((await csv("days=soon")).status).toBe(400);
});
