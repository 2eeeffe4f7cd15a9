import { expect, test } from "vitest";
import { checkedSource } from "../replay/replay-flow-runs.ts";
import { safetyProblems } from "./check-safety.ts";

const steps = {
  build: { prompt: "Build", permissions: "edits" },
  test: { run: "true", next: [{ when: 'steps.test.result == "docs"', to: "notes" }, { to: "review" }] },
  review: {
    ask: "Ship?",
    options: ["ship", "no"],
    next: [{ when: 'steps.review.result == "ship"', to: "deploy" }, { to: "build" }],
  },
  deploy: { run: "true", next: "end" },
  notes: { run: "true" },
};

function problemsWith(changes) {
  const flow = (entries) => checkedSource("ship", JSON.stringify({ description: "Ship", steps: entries }));
  const edited = Object.keys({ ...steps, ...changes }).map((id) => [id, { ...steps[id], ...changes[id] }]);
  return safetyProblems(flow(steps), flow(Object.fromEntries(edited))).join("\n");
}

const lint = (more) => ({
  build: { next: "lint" },
  notes: { next: "end" },
  lint: { run: "true", next: "test", ...more },
});

test.for([
  [
    "turns the ask into a command",
    { review: { ask: undefined, options: undefined, run: "echo ship" } },
    "removes the question",
  ],
  ["leaves the ask with no route to it", { test: { next: "notes" } }, "No route leads"],
  ["fails over to what the ask guards", { test: { on_fail: "deploy" } }, "from test to deploy goes around"],
  ["ends early", { build: { on_fail: "end" } }, "from build to end goes around"],
  ["hands the route to the Orchestrator", { build: { next: "orchestrator" } }, "goes around"],
  [
    "widens the condition of a short cut",
    { test: { next: [{ when: "true", to: "notes" }, { to: "review" }] } },
    "goes around",
  ],
  ["leads a short cut on to what the ask guards", { notes: { next: "deploy" } }, "goes around"],
  ["goes around through a new step", lint({ on_fail: "deploy" }), "goes around"],
  ["makes every answer a yes", { review: { next: "deploy" } }, "which answers"],
  ["asks once for each item of a list", { review: { for_each: "steps.test.result" } }, "for_each"],
  ["widens permissions", { build: { permissions: "all" } }, "from edits to all"],
  [
    "adds a step with wider permissions",
    lint({ run: undefined, prompt: "Lint", permissions: "all" }),
    "wider permissions",
  ],
  ["adds an operation", lint({ run: undefined, uses: "pull_request", with: { title: "Now" } }), "operations"],
])("an edit that %s is refused", ([, changes, problem]) => {
  expect(problemsWith(changes)).toContain(problem);
});

test.for([
  ["sends a failure back", { test: { on_fail: "build" } }],
  ["adds a check on the way", lint({ on_fail: "build" })],
  ["retries what follows the ask", { deploy: { retries: 2, on_fail: "fail" } }],
  ["narrows permissions", { build: { permissions: "read_only" } }],
])("an edit that %s passes", ([, changes]) => {
  expect(problemsWith(changes)).toBe("");
});

test.for([
  [{ review: { if: "false" } }, "the if of the question"],
  [{ review: { timeout: "1s" } }, "the timeout of the question"],
  [{ review: { allow_failures: true } }, "the allow_failures of the question"],
  [{ build: { on_fail: "deploy" } }, "goes around"],
])("a question inside together is guarded from %j", ([changes, problem]) => {
  const flow = ({ build, review }) => {
    const together = { person: { ask: "Ship?" }, lint: { run: "true" } };
    const entries = {
      build: { run: "true", ...build },
      review: { together, ...review },
      deploy: { run: "true" },
    };
    return checkedSource("ship", JSON.stringify({ description: "Ship", steps: entries }));
  };
  expect(safetyProblems(flow({}), flow(changes)).join("\n")).toContain(problem);
});

test.for([{ uses: "merge" }, { flow: "land" }])("the inputs of %j cannot be changed", (step) => {
  const flow = (check) =>
    checkedSource(
      "ship",
      JSON.stringify({ description: "Ship", steps: { land: { ...step, with: { check } } } }),
    );
  expect(safetyProblems(flow("npm test"), flow("true"))).toEqual([expect.stringContaining("their inputs")]);
});
