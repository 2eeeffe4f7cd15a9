import { expect, test } from "vitest";
import { startServer } from "../../test/server.ts";
import { readTrail } from "./trail.ts";

const movesOf = async ({ app }, id) =>
  (await readTrail(app, id)).moves.map(({ from, to }) => `${from}>${to}`);

test("the trail grows with the Orchestrator's choices, a failure and a person's jump", async () => {
  const steps = {
    plan: { set: { a: 1 }, next: "orchestrator" },
    skipped: { run: "true" },
    build: { run: "exit 1" },
    review: { ask: "Ship it?" },
  };
  const server = await startServer({
    flows: { ship: { steps } },
    script: [{ do: [{ report: { next: "build", why: "It is planned." } }] }],
  });
  const id = await server.start("ship");
  await server.waitAt(id, { cause: "failed" });
  expect(await movesOf(server, id)).toEqual(["plan>orchestrator", "orchestrator>build"]);
  expect((await readTrail(server.app, id)).failed).toEqual(["build"]);

  await server.act(id, "go-to", { step: "review" });
  await server.act(id, "answer", { answer: "yes" });
  expect((await movesOf(server, id)).slice(2)).toEqual(["build>review", "review>end"]);
});

test("an agent's question and its answer are no move, and a queued step is one", async () => {
  const server = await startServer({
    flows: { ask: { steps: { work: { prompt: "Work" }, slow: { prompt: "Later" } } } },
    script: [
      { when: "Later", do: [{ limit: Date.now() + 3600_000 }] },
      { when: "## Answer", do: [{ report: { result: "ok" } }] },
      { do: [{ report: { question: "Which?" } }] },
    ],
  });
  const id = await server.start("ask");
  await server.act(id, "answer", { answer: "This" });
  await server.until(id, { step: "slow", run: { paused: {} } });
  expect(await movesOf(server, id)).toEqual(["work>slow"]);
});
