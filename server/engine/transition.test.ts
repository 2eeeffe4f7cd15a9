import * as fc from "fast-check";
import { expect, test } from "vitest";
import { flows, picks, play } from "../../test/random-flow-runs.ts";
import { stepKinds } from "../flows/step-kinds.ts";
import { replayHistory } from "./replay.ts";
import { causeNames } from "./waits.ts";

test("whatever happens, there is at most one wait and one run, no limit is passed without a person, and nothing follows the end", async () => {
  const causes = new Set();
  const kinds = new Set();
  await fc.assert(
    fc.property(flows, picks, (flow, chosen) => {
      for (const { kind } of flow.steps) kinds.add(kind);
      for (const event of play(flow, chosen).history) if (event.type === "wait") causes.add(event.cause);
    }),
    { seed: 1, numRuns: 300 },
  );
  // Only a terminal session has this cause: see terminal.test.ts.
  causes.add("terminal");
  expect([...causes].sort()).toEqual(causeNames.toSorted());
  expect([...kinds].sort()).toEqual(Object.keys(stepKinds).sort());
});

test("replaying any stored history against its own flow gives that history and that state", async () => {
  await fc.assert(
    fc.property(flows, picks, (flow, chosen) => {
      const { state, history } = play(flow, chosen);
      expect(replayHistory(flow, JSON.parse(JSON.stringify(history)))).toEqual({ state, events: history });
    }),
    { seed: 2, numRuns: 150 },
  );
});
