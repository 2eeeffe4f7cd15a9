import { expect, test, vi } from "vitest";
import { startServer } from "../../test/server.ts";

// No input is known to make the engine throw, so this stands in for a bug in it.
vi.mock("../engine/transition.ts", async (original) => {
  const engine = await original();
  const transition = (flow, state, input, stamp) => {
    if (input.type === "run_ended") throw new TypeError("a bug");
    return engine.transition(flow, state, input, stamp);
  };
  return { ...engine, transition };
});

test("a report that the engine throws on becomes a card, and is not tried for ever", async () => {
  const flows = { command: { steps: { a: { run: "true" } } }, instant: { steps: { a: { set: { n: 1 } } } } };
  const server = await startServer({ flows });
  for (const name of Object.keys(flows))
    await server.waitAt(await server.start(name), {
      cause: "interrupted",
      question: expect.stringContaining("a bug"),
    });
});
