import { stringify } from "yaml";

/** Its `test` step fails for the task `hard`. */
export const ship = {
  description: "Build, test and review",
  args: { task: { required: true } },
  steps: {
    build: { prompt: "Build {{ args.task }}", permissions: "edits", max_runs: 3 },
    test: { run: 'test "$TASK" != hard -o -f fixed', env: { TASK: "{{ args.task }}" }, on_fail: "fail" },
    review: { ask: "Ship it?" },
  },
};

export const shipFile = ".needs-you/flows/ship.yaml";
const betterPrompt = "Build {{ args.task }}\nRun the tests before you report.";

/** The file of `ship` with the better prompt, and with these fields laid over its steps. */
export function shipWith(changes: object) {
  const steps = { ...ship.steps, build: { ...ship.steps.build, prompt: betterPrompt } };
  for (const [id, fields] of Object.entries(changes)) steps[id] = { ...steps[id], ...fields };
  return stringify({ ...ship, steps });
}

export const proposal = {
  target: "test",
  diagnosis: "Nothing tells the builder to run the tests.",
  evidence: [{ flow_run: 1, observation: "The test failed, and the flow run ended." }],
  prompt_edits: [{ step: "build", text: betterPrompt }],
  structure_edits: [{ step: "test", field: "on_fail", value: "build" }],
  hypothesis: {
    before: "Tests fail",
    after: "They pass",
    metric: "failing",
    expected: 0.1,
    falsified_if: 0.3,
  },
};

export const goodEdit = [{ write: shipFile, text: shipWith({ test: { on_fail: "build" } }) }];

const done = { report: { result: "done" } };

/** An agent that builds, analyses and edits. With a `repair`, it does that once a gate has refused its work. */
export function improver({ proposes = proposal, edits = goodEdit, repair = {} } = {}) {
  const analyse = (result: object) => [{ report: { result } }];
  return [
    { when: "You are the Proposer", do: [{ report: { action: "stop", proposal: "Not now" } }] },
    { when: "The gates refused it", do: analyse(repair.proposes ?? proposes) },
    { when: "Propose one improvement", do: analyse(proposes) },
    { when: "The gates refused the last", do: [...(repair.edits ?? edits), done] },
    { when: "Apply these edits", do: [...edits, done] },
    { when: "Run the tests before", do: [{ write: "fixed", text: "" }, done] },
    { do: [done] },
  ];
}
