import type { SiteOptions } from "../../test/site.ts";

export const ITEMS = 3;
export const COUNT_TO = 60;

/** The steps whose commands are not `repeatable`, by flow. A flow run that is done has run each once. */
export const onceSteps: Record<string, string[]> = {
  gates: ["before", "after"],
  part: ["work"],
  fan: ["after"],
  agent: ["after"],
  count: [],
  talk: [],
};

/** Each command writes a line in `ledger`, then leaves a process behind whose name holds that path. */
export function chaosSite(ledger: string): SiteOptions {
  const args = { tag: { type: "string", required: true } };
  const command = (step: string) => ({
    run: `echo "$TAG ${step}" >> ${ledger} && echo ${step} >> "file-$TAG" || exit 1; (exec -a ${ledger} sleep 900) & sleep 0.3`,
    env: { TAG: "{{ args.tag }}" },
  });
  const flows = {
    gates: {
      before: command("before"),
      first: { ask: "First?" },
      keep: { set: { said: "{{ steps.first.result }}" } },
      again: { ...command("again"), repeatable: true },
      second: { ask: "Second?", ready: true },
      after: command("after"),
    },
    count: {
      ready: { ask: "Ready?" },
      add: {
        set: { n: "{{ steps.add.result.n | plus: 1 }}" },
        max_runs: COUNT_TO / 2,
        next: [{ when: `steps.add.runs < ${COUNT_TO}`, to: "add" }, { to: "end" }],
      },
    },
    part: { work: command("work"), check: { ask: "Good?" } },
    fan: {
      each: {
        for_each: `(1..${ITEMS})`,
        parallel: 2,
        flow: "part",
        with: { tag: "{{ args.tag }}.{{ item }}" },
      },
      after: command("after"),
    },
    landing: {
      write: { run: 'touch "landed-$TAG"', env: { TAG: "{{ args.tag }}" }, repeatable: true },
      approve: { ask: "Merge?", ready: true },
      merge: { uses: "merge", with: { check: "sleep 0.2" } },
    },
    talk: { listen: { prompt: "Wait for news" }, check: { ask: "Heard?" }, last: { prompt: "Sum up" } },
    agent: { turn: { prompt: "Make it", permissions: "ask" }, after: command("after") },
  };
  return {
    flows: Object.fromEntries(Object.entries(flows).map(([name, steps]) => [name, { args, steps }])),
    script: [
      {
        when: ["You are the Proposer", "Cause: question"],
        do: [{ report: { action: "answer", answer: "yes", proposal: "Go on" } }],
      },
      { when: "You are the Proposer", do: [{ report: { action: "stop", proposal: "Give up" } }] },
      { when: "## Message from", do: [{ report: { result: "heard" } }] },
      { when: "Wait for news", do: [{ hang: true }] },
      { when: "Sum up", do: [{ report: { result: "summed up" } }] },
      {
        do: [
          {
            ask: { command: "make" },
            allowed: [{ report: { result: "made" } }],
            denied: [{ report: { result: "denied" } }],
          },
        ],
      },
    ],
  };
}
