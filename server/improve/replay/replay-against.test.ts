import * as fc from "fast-check";
import { expect, test } from "vitest";
import { flows, picks, play } from "../../../test/random-flow-runs.ts";
import { system } from "../../engine/events.ts";
import { start, transition } from "../../engine/transition.ts";
import { replayAgainst } from "./replay-against.ts";
import { checkedSource } from "./replay-flow-runs.ts";

function recordedBy(flow, chosen) {
  const { state, history } = play(flow, chosen);
  return { flow, history: JSON.parse(JSON.stringify(history)), step: state.step };
}

test("any recorded flow run, replayed against its own flow, shows no difference and no caveat", async () => {
  await fc.assert(
    fc.property(flows, picks, (flow, chosen) => {
      const replay = replayAgainst(recordedBy(flow, chosen), structuredClone(flow));
      expect(replay).toMatchObject({
        verdict: "same",
        differences: [],
        caveats: [],
        replayed: replay.recorded,
      });
    }),
    { seed: 3, numRuns: 250 },
  );
});

test("against any other flow, a replay that does not go the same way says why", async () => {
  await fc.assert(
    fc.property(flows, picks, flows, (flow, chosen, other) => {
      const { verdict, differences, caveats, recorded, replayed } = replayAgainst(
        recordedBy(flow, chosen),
        other,
      );
      if (verdict === "same") expect(replayed).toEqual(recorded);
      else expect([...differences, ...caveats]).not.toEqual([]);
    }),
    { seed: 4, numRuns: 150 },
  );
});

const steps = {
  build: { prompt: "Build" },
  test: { run: "npm test", on_fail: "build" },
  review: { ask: "Ship?", options: ["ship", "drop"] },
};
const flowOf = (entries, top) =>
  checkedSource("ship", JSON.stringify({ description: "Ship", ...top, steps: entries }));

/** Build, a failed test, build, a passed test, and a yes. Each run took a minute and a dollar. */
function recorded() {
  const flow = flowOf(steps);
  const stamp = (id) => ({ id, at: id, actor: system });
  let { state, events: history } = start(flow, { type: "started", args: {} }, stamp(100));
  for (const result of ["built", null, "built again", "12", "ship"]) {
    const outcome = result ? { outcome: "result", result } : { outcome: "failed", error: "exit code 1" };
    const input = state.wait
      ? { type: "answer", wait_id: state.wait.id, answer: result }
      : { type: "run_ended", run_id: state.run.id, usage: { usd: 1, tokens: 1, ms: 60_000 }, ...outcome };
    const next = transition(flow, state, input, stamp(100 + history.length));
    [state, history] = [next.state, [...history, ...next.events]];
  }
  const saved = transition(flow, state, { type: "ended", run_id: state.run.id, status: "done" }, stamp(200));
  return { flow, history: [...history, ...saved.events], step: state.step };
}

const after = (fields) => ({
  test: { next: "added" },
  review: { next: "end" },
  added: { next: "review", ...fields },
});
const on = (when) => [{ when, to: "review" }, { to: "fail" }];

test.for([
  ["a lower run limit", { build: { max_runs: 1 } }, "worse", "It would now wait at build for more runs."],
  [
    "a run limit from an argument",
    { top: { args: { rounds: { type: "int", default: 1 } } }, build: { max_runs: "{{ args.rounds }}" } },
    "worse",
    "at build for more runs",
  ],
  ["a retry", { test: { retries: 1 } }, "differs", "After test it would go to test, not to build."],
  [
    "an answer's route",
    { review: { next: "fail" } },
    "worse",
    `answer "ship" would now lead to fail, not to end`,
  ],
  ["no on_fail", { test: { on_fail: undefined } }, "worse", "It would now wait at test on a failure."],
  ["a route to fail", { test: { on_fail: "fail" } }, "worse", "It would end as failed, not as done."],
  [
    "a route past the ask",
    { test: { next: "end" } },
    "differs",
    "It would no longer wait at review for an answer.",
  ],
  ["a new gate", { build: { gates: [{ contains: "again" }] } }, "worse", "build would now fail"],
  ["a shorter timeout", { build: { timeout: "30s" } }, "worse", "would now time out after 30s"],
  ["other options", { review: { options: ["yes"] } }, "worse", "The answer must be one of: yes."],
  ["a changed prompt", { build: { prompt: "Build well" } }, "same", "build has a changed prompt"],
  ["a changed command", { test: { run: "make" } }, "same", "test has a changed command"],
  [
    "parsed output",
    { test: { output: { type: "integer" }, next: on("steps.test.result == 12") } },
    "same",
    "left no result",
  ],
  ["a new command", after({ run: "lint" }), "differs", "The replay goes on as if it passed."],
  [
    "a new step that decides",
    after({ run: "lint", next: on("steps.added.result") }),
    "differs",
    "the route depends on its result",
  ],
  [
    "a new set step",
    after({ set: { n: "{{ steps.build.runs }}" }, next: on("steps.added.result.n < 2") }),
    "worse",
    "end as failed",
  ],
  [
    "an endless loop",
    after({ set: { n: 1 }, next: "added", max_runs: 1e9 }),
    "differs",
    "2,000 runs past it",
  ],
  ["a new ask", after({ ask: "Sure?" }), "worse", "The record runs out at added"],
  ["one more round", { review: { next: "build" } }, "differs", "it has no run 3 of this step"],
  [
    "a small budget",
    { top: { budget: { usd: 2 } } },
    "worse",
    "The budget of $2.00 would be spent before build.",
  ],
  ["a new required argument", { top: { args: { task: { required: true } } } }, "unknown", "task is required"],
])("a version with %s is told apart", ([, { top, ...changes }, verdict, message]) => {
  const edited = Object.keys({ ...steps, ...changes }).map((id) => [id, { ...steps[id], ...changes[id] }]);
  const replay = replayAgainst(recorded(), flowOf(Object.fromEntries(edited), top));
  expect([...replay.differences, ...replay.caveats].map((found) => found.message).join("\n")).toContain(
    message,
  );
  expect(replay.verdict).toBe(verdict);
});
