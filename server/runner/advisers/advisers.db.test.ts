import { expect, test } from "vitest";
import { startServer } from "../../../test/server.ts";

const PROPOSER = "You are the Proposer";
const ORCHESTRATOR = "You are the Orchestrator";
const reports = (report) => [{ report }];
const proposes = (report, times?) => ({
  when: PROPOSER,
  times,
  do: reports({ proposal: "It looks right.", ...report }),
});
const works = { do: reports({ result: "worked" }) };
const asks = [{ when: "## Answer", ...works }, { do: reports({ question: "Which colour?" }) }];
const question = { propose: "auto", steps: { paint: { prompt: "Paint it" } } };
const loop = { propose: "auto", steps: { paint: { prompt: "Paint it", max_runs: 1, next: "paint" } } };

const promptsOf = (server, start) => server.agent.prompts().filter((prompt) => prompt.startsWith(start));
const proposalOf = async (server, id) =>
  (await server.waitAt(id, { proposal: { text: expect.any(String) }, proposing: false })).proposal;
const listed = (prompt) =>
  [...prompt.split("## The actions")[1].matchAll(/^- (\w+):/gm)].map((match) => match[1]);

test("taking a proposed answer runs the step again with the question and that answer", async () => {
  const server = await startServer({
    flows: { question },
    script: [proposes({ action: "answer", answer: "Blue" }), ...asks],
  });
  const id = await server.start("question");
  const proposal = await proposalOf(server, id);
  expect(proposal).toEqual({
    run_id: expect.any(Number),
    action: "answer",
    text: "It looks right.",
    answer: "Blue",
    runs: null,
  });
  expect(listed(promptsOf(server, PROPOSER)[0])).toEqual(["answer", "stop"]);
  expect(promptsOf(server, PROPOSER)[0]).toContain("- answer: Answer the step.");
  expect(promptsOf(server, PROPOSER)[0]).not.toMatch(/more_runs|go_to|retry|\bpropose\b/);

  await server.api(`/flow-runs/${id}/take`, { run_id: proposal.run_id });
  await server.until(id, { status: "done" });
  expect(promptsOf(server, "Paint it")[1]).toMatch(/Which colour\?\n\n## Answer\n\nBlue$/);
  expect(await server.history(id, "proposal")).toMatchObject([
    { action: "answer", proposal: "It looks right.", answer: "Blue", runs: null },
  ]);
  expect(await server.history(id, "answer")).toMatchObject([{ run_id: proposal.run_id, actor: "owner" }]);
  expect((await server.send(`/flow-runs/${id}/take`, { run_id: proposal.run_id })).body.error).toBe(
    "proposal_changed",
  );

  await proposalOf(server, await server.start("question"));
  expect(promptsOf(server, PROPOSER)[1]).toContain('- owner: "Blue"');
});

test("taking proposed more runs raises the limit by that number, with no answer in the prompt", async () => {
  const server = await startServer({
    flows: { loop },
    script: [proposes({ action: "more_runs", runs: 2 }), works],
  });
  const id = await server.start("loop");
  const { run_id } = await proposalOf(server, id);
  expect(listed(promptsOf(server, PROPOSER)[0])).toEqual(["answer", "more_runs", "stop"]);
  await server.api(`/flow-runs/${id}/take`, { run_id });
  await server.until(id, {
    needs_you: { cause: "run_limit", question: "paint has used its 3 runs." },
    steps: { paint: { runs: 3 } },
  });
  expect(promptsOf(server, "Paint it").join()).not.toContain("## Answer");
});

test("taking a proposed stop ends the flow run with nothing queued", async () => {
  const server = await startServer({ flows: { question }, script: [proposes({ action: "stop" }), ...asks] });
  const id = await server.start("question");
  const { run_id } = await proposalOf(server, id);
  expect(await server.api(`/flow-runs/${id}/take`, { run_id })).toMatchObject({
    status: "stopped",
    needs_you: null,
    run: null,
  });
  expect(await server.api("/worker", {})).toEqual({ started: 0 });
});

test("a proposal that is absent or replaced cannot be taken", async () => {
  const script = [
    proposes({ action: "answer", answer: "Red" }, 1),
    proposes({ action: "answer", answer: "Green" }),
  ];
  const server = await startServer({ flows: { gate: { steps: { gate: { ask: "Colour?" } } } }, script });
  const id = await server.start("gate");
  const take = (run_id) => server.send(`/flow-runs/${id}/take`, { run_id });
  expect(await take(1)).toMatchObject({ status: 409, body: { error: "proposal_changed" } });
  await server.act(id, "propose");
  const first = await proposalOf(server, id);
  await server.act(id, "propose");
  const second = await proposalOf(server, id);
  expect(await take(first.run_id)).toMatchObject({ status: 409, body: { error: "proposal_changed" } });
  expect((await take(second.run_id)).body).toMatchObject({ status: "done", result: "Green" });
});

test.each([
  ["an action that the wait does not take", { action: "more_runs", runs: 2 }],
  ["an action without what it needs", { action: "answer" }],
  ["an answer outside the options", { action: "answer", answer: "purple" }],
])("a report with %s records no proposal, and the card says so", async (_, report) => {
  const flows = { gate: { propose: "auto", steps: { gate: { ask: "Colour?", options: ["red"] } } } };
  const server = await startServer({ flows, script: [{ do: reports({ proposal: "Why not", ...report }) }] });
  const id = await server.start("gate");
  await server.waitAt(id, { proposal: null, proposing: false, proposal_error: expect.any(String) });
  expect(await server.history(id, "proposal")).toEqual([]);
});

test("a Proposer that is still at work when its wait goes is ended, and records nothing", async () => {
  const flows = { gates: { steps: { a: { ask: "A?" }, b: { ask: "B?" } } } };
  const server = await startServer({ flows, script: [{ do: [{ hang: true }] }] });
  const id = await server.start("gates");
  await server.act(id, "propose");
  await expect.poll(() => server.agent.seen("hang")).toHaveLength(1);
  await server.act(id, "answer", { answer: "yes" });
  await expect.poll(() => server.app.runner.liveRuns).toBe(0);
  await server.waitAt(id, { step: "b", proposal: null, proposal_error: null });
});

const open = {
  steps: {
    plan: { prompt: "Plan it", next: "orchestrator" },
    build: { run: "echo built", next: "orchestrator" },
  },
};
const decides = (report, times?) => ({ when: ORCHESTRATOR, times, do: reports(report) });

test("the Orchestrator picks a step, and its stop waits for a person with nothing queued", async () => {
  const script = [
    decides({ next: "build", why: "It is planned" }, 1),
    decides({ stop: "All is built" }),
    works,
  ];
  const server = await startServer({ flows: { open }, script });
  const id = await server.start("open");
  await server.waitAt(id, {
    cause: "stop_proposed",
    question: "All is built",
    actions: ["answer", "propose", "stop"],
  });
  expect(await server.history(id, "decision")).toMatchObject([
    { next: "build", stop: null },
    { next: null, stop: "All is built" },
  ]);
  expect(promptsOf(server, ORCHESTRATOR)[0]).toMatch(
    /- plan .*\n- build [\s\S]*\{"stop": "why"\} is how you propose a stop/,
  );
  expect(await server.api("/worker", {})).toEqual({ started: 0 });

  await server.act(id, "answer", { answer: "Look again" });
  await server.waitAt(id, { cause: "stop_proposed" });
  expect(promptsOf(server, ORCHESTRATOR)[2]).toMatch(/## Answer\n\nLook again$/);
  expect((await server.get(id)).steps.build.runs).toBe(1);
});

test.each(["deploy", "end"])(
  "the Orchestrator's %j is no step, and waits as unknown_next with no repair round",
  async (next) => {
    const server = await startServer({ flows: { open }, script: [decides({ next, why: "Next" }), works] });
    const id = await server.start("open");
    await server.waitAt(id, { cause: "unknown_next", question: expect.stringContaining(next) });
    expect(server.agent.prompts()).toHaveLength(2);
    await server.act(id, "answer", { answer: "Plan more" });
    await server.until(id, { status: "waiting", steps: { plan: { runs: 2 } } });
    expect(promptsOf(server, "Plan it")[1]).toMatch(/## Answer\n\nPlan more$/);
  },
);

test("the Orchestrator and the Proposer cannot change the workspace", async () => {
  const meddle = [{ run: "echo x >> meddled" }, { ask: { command: "rm README.md" } }];
  const script = [
    { when: ORCHESTRATOR, do: [...meddle, ...reports({ stop: "Done" })] },
    { when: PROPOSER, do: [...meddle, ...reports({ action: "stop", proposal: "Done" })] },
    works,
  ];
  const server = await startServer({ flows: { open: { ...open, propose: "auto" } }, script });
  await proposalOf(server, await server.start("open"));
  expect(server.lines("meddled")).toEqual([]);
  expect(server.agent.seen("permission").map(({ allowed }) => allowed)).toEqual([false, false]);
});
