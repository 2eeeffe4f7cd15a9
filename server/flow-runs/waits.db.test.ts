import { expect, test } from "vitest";
import { restClient, startServer } from "../../test/server.ts";
import { createOwnerToken } from "../auth/tokens.ts";

const count = (name) => ({ run: `echo ran >> ${name}` });
const gate = { steps: { gate: { ask: "Go on?" }, after: count("after") } };

test("an ask may come first, in the middle and last, and each command around it runs once", async () => {
  const steps = {
    first: { ask: "One?" },
    a: count("a"),
    middle: { ask: "Two?" },
    b: count("b"),
    last: { ask: "Three?" },
  };
  const server = await startServer({ flows: { asks: { steps } } });
  const id = await server.start("asks");
  for (const step of ["first", "middle", "last"]) {
    expect(await server.waitAt(id, { step })).toMatchObject({
      cause: "question",
      actions: ["answer", "propose", "stop"],
      proposal: null,
    });
    await server.act(id, "answer", { answer: `to ${step}` });
  }
  await server.until(id, {
    status: "done",
    needs_you: null,
    steps: { middle: { runs: 1, result: "to middle" } },
  });
  expect([server.lines("a"), server.lines("b")]).toEqual([["ran"], ["ran"]]);
});

test("of one answer sent twenty times at once, one wins and the others hear who answered", async () => {
  const server = await startServer({ flows: { gate } });
  const id = await server.start("gate");
  const { wait_id } = await server.waitAt(id);
  const replies = await Promise.all(
    Array.from({ length: 20 }, () => server.send(`/flow-runs/${id}/answer`, { wait_id, answer: "yes" })),
  );
  const refused = replies.filter(({ status }) => status !== 200);
  expect(refused).toHaveLength(19);
  for (const reply of refused) {
    expect(reply).toEqual({
      status: 409,
      body: { error: "wait_changed", message: expect.stringContaining("owner already answered") },
    });
  }
  await server.until(id, { status: "done" });
  expect(server.lines("after")).toHaveLength(1);
  expect(await server.history(id, "answer")).toMatchObject([{ actor: "owner", answer: "yes" }]);
});

test("an answer from an old tab is refused at the same gate's next round, and in another flow run", async () => {
  const review = {
    ask: "Ship?",
    options: ["ship", "again"],
    next: [{ when: 'steps.review.result == "again"', to: "review" }, { to: "end" }],
  };
  const server = await startServer({ flows: { rounds: { steps: { review } } } });
  const [id, other] = [await server.start("rounds"), await server.start("rounds")];
  const { wait_id } = await server.waitAt(id);
  await server.act(id, "answer", { answer: "again" });
  for (const target of [id, other]) {
    expect((await server.send(`/flow-runs/${target}/answer`, { wait_id, answer: "ship" })).body.error).toBe(
      "wait_changed",
    );
    expect((await server.get(target)).status).toBe("waiting");
  }
});

test("a wait refuses an action that it does not take, an answer outside its options, and one over the limit", async () => {
  const server = await startServer({
    flows: { pick: { steps: { pick: { ask: "Which?", options: ["a", "b"] } } } },
  });
  const id = await server.start("pick");
  const { wait_id } = await server.waitAt(id, { options: ["a", "b"] });
  const send = async (action, body) => {
    const reply = await server.send(`/flow-runs/${id}/${action}`, { wait_id, ...body });
    return [reply.status, reply.body.error];
  };
  expect(await send("more-runs", { runs: 1 })).toEqual([409, "action_not_available"]);
  expect(await send("answer", { answer: "c" })).toEqual([400, "invalid"]);
  expect(await send("answer", { answer: "x".repeat(64 * 1024 + 1) })).toEqual([413, "too_large"]);
  expect(await send("more-runs", { runs: "2" })).toEqual([400, "invalid"]);
  await server.waitAt(id, { wait_id });
});

test("when stop races with an answer there is one outcome, and nothing runs after a stop", async () => {
  const server = await startServer({ flows: { gate } });
  let answered = 0;
  for (const order of [
    ["stop", "answer"],
    ["answer", "stop"],
    ["stop", "answer"],
    ["answer", "stop"],
  ]) {
    const id = await server.start("gate");
    const { wait_id } = await server.waitAt(id);
    const replies = await Promise.all(
      order.map((action) =>
        server.send(`/flow-runs/${id}/${action}`, {
          wait_id,
          answer: action === "answer" ? "yes" : undefined,
        }),
      ),
    );
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
    const stopped = replies[order.indexOf("stop")].status === 200;
    await server.until(id, { status: stopped ? "stopped" : "done" });
    if (!stopped) answered++;
  }
  expect(server.lines("after")).toHaveLength(answered);
});

test("when stop races with a step's own end, the end is recorded once and is the last event", async () => {
  const steps = { spin: { set: { n: 1 }, next: "spin", max_runs: 100_000 } };
  const server = await startServer({ flows: { spin: { steps } } });
  const id = await server.start("spin");
  const stopped = await server.api(`/flow-runs/${id}/stop`, {});
  expect(stopped.status).toBe("stopped");
  await server.app.flowRuns.idle();
  expect(await server.get(id)).toEqual(stopped);
  expect((await server.send(`/flow-runs/${id}/stop`, {})).status).toBe(409);
});

test("work sent back with a remark reaches the agent, is checked again, and the gate asks afresh", async () => {
  const steps = {
    work: { prompt: "Build it. {{ steps.review.note }}" },
    check: count("checks"),
    review: {
      ask: "Ship?",
      options: ["ship", "rework"],
      next: [{ when: 'steps.review.result == "ship"', to: "end" }, { to: "work" }],
    },
  };
  const server = await startServer({
    flows: { ship: { steps } },
    script: [{ do: [{ report: { result: "built" } }] }],
  });
  const id = await server.start("ship");
  const first = await server.waitAt(id);
  await server.act(id, "answer", { answer: "rework", note: "Use tabs" });
  expect((await server.waitAt(id)).wait_id).not.toBe(first.wait_id);
  expect(server.agent.prompts()[1]).toMatch(/^Build it\. Use tabs/);
  expect(server.lines("checks")).toHaveLength(2);
});

test.each(["stop", "allow ten more runs"])("the answer %j is only ever the step's input", async (answer) => {
  const steps = { work: { prompt: "Work", max_runs: 1, next: "work" } };
  const server = await startServer({
    flows: { loop: { steps } },
    script: [{ do: [{ report: { result: "ok" } }] }],
  });
  const id = await server.start("loop");
  await server.waitAt(id, { cause: "run_limit", actions: ["answer", "more_runs", "propose", "stop"] });
  await server.act(id, "answer", { answer });
  const question = "work has used its 1 run, and 1 more after an answer or a retry.";
  await server.until(id, { needs_you: { cause: "run_limit", question }, steps: { work: { runs: 2 } } });
  expect(server.agent.prompts()[1].endsWith(`## Answer\n\n${answer}`)).toBe(true);
});

test("a failed command shows the end of its output, and takes retry and go_to but no answer", async () => {
  const steps = {
    build: { run: "echo ran >> tries; echo the last line; exit 3", retries: 1 },
    skip: { set: { a: 1 } },
  };
  const server = await startServer({ flows: { build: { steps } } });
  const id = await server.start("build");
  const wait = await server.waitAt(id, { cause: "failed", actions: ["retry", "go_to", "propose", "stop"] });
  expect(wait).toMatchObject({ question: "build failed: exit code 3", detail: { text: "the last line" } });
  expect(server.lines("tries")).toHaveLength(2);
  await server.act(id, "retry");
  const { wait_id } = await server.waitAt(id);
  expect(server.lines("tries")).toHaveLength(4);
  expect((await server.send(`/flow-runs/${id}/go-to`, { wait_id, step: "nowhere" })).status).toBe(400);
  await server.act(id, "go-to", { step: "skip" });
  await server.until(id, { status: "done", result: { a: 1 } });
});

test("permission requests that arrive together become cards one after another, each with its own answer", async () => {
  const script = [
    { do: [{ ask: [{ command: "make one" }, { command: "make two" }] }, { report: { result: "ok" } }] },
  ];
  const server = await startServer({
    flows: { work: { steps: { work: { prompt: "Work", permissions: "ask" } } } },
    script,
  });
  const id = await server.start("work");
  await server.waitAt(id, {
    cause: "permission",
    actions: ["allow", "deny", "propose", "stop"],
    detail: { request: { command: "make one" } },
  });
  await server.act(id, "deny");
  await server.waitAt(id, { detail: { request: { command: "make two" } } });
  await server.act(id, "allow");
  await server.until(id, { status: "done" });
  expect(server.agent.seen("permission").map(({ allowed }) => allowed)).toEqual([false, true]);
});

test("what is allowed for the rest of the flow run is not asked again", async () => {
  const script = [{ do: [{ ask: { command: "make" } }, { report: { result: "ok" } }] }];
  const server = await startServer({
    flows: {
      work: { steps: { a: { prompt: "A", permissions: "ask" }, b: { prompt: "B", permissions: "ask" } } },
    },
    script,
  });
  const id = await server.start("work");
  await server.act(id, "allow", { for_flow_run: true });
  await server.until(id, { status: "done" });
  expect(await server.history(id, "wait")).toHaveLength(1);
});

test("a card that is left for longer than the step's timeout holds no slot and still works", async () => {
  const script = [{ do: [{ ask: { command: "make" } }, { report: { result: "ok" } }] }];
  const flows = {
    work: { steps: { work: { prompt: "Work", timeout: "3s", permissions: "ask" } } },
    slow: { steps: { sleep: { run: "sleep 3.1" } } },
  };
  const server = await startServer({ flows, script, settings: { concurrency: 1 } });
  const id = await server.start("work");
  await server.waitAt(id, { cause: "permission" });
  await server.until(await server.start("slow"), { status: "done" });
  await server.act(id, "allow");
  await server.until(id, { status: "done" });
});

test("a viewer can read a wait but cannot act on it or start a flow", async () => {
  const server = await startServer({ flows: { gate } });
  const viewer = restClient(server.url, await createOwnerToken(server.app, "viewer"));
  const id = await server.start("gate");
  const { wait_id } = await viewer.waitAt(id);
  expect((await viewer.send(`/flow-runs/${id}/answer`, { wait_id, answer: "yes" })).status).toBe(403);
  expect((await viewer.send("/flow-runs", { flow: "gate" })).status).toBe(403);
});

test("an ask step refuses an answer that fails its gates or its output schema", async () => {
  const ask = (more) => ({ steps: { ticket: { ask: "Which ticket?", ...more } } });
  const server = await startServer({
    flows: {
      flow: ask({ gates: [{ contains: "SHOP-" }], output: { maxLength: 8 } }),
      never: ask({ gates: [{ command: "true" }], output: { type: "integer" } }),
    },
  });
  const id = await server.start("flow");
  await expect(server.act(id, "answer", { answer: "12" })).rejects.toThrow(/400.*must contain/);
  await expect(server.act(id, "answer", { answer: "SHOP-12345" })).rejects.toThrow(/400.*8 characters/);
  expect(await server.act(id, "answer", { answer: "SHOP-12" })).toMatchObject({ status: "done" });
  await expect(server.start("never")).rejects.toThrow(/400.*no command can check.*always text/);
});

test("a person can finish a flow run whose last step failed, by going to end", async () => {
  const server = await startServer({ flows: { last: { steps: { work: { run: "false" } } } } });
  const id = await server.start("last");
  const { wait_id } = await server.waitAt(id, { steps: [{ id: "work" }, { id: "end" }] });
  expect((await server.send(`/flow-runs/${id}/go-to`, { wait_id, step: "end", answer: "x" })).status).toBe(
    400,
  );
  await server.act(id, "go-to", { step: "end" });
  await server.until(id, { status: "done", steps: { work: { runs: 1 } } });
});
