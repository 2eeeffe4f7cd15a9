const write = (name) => ({ run: `echo ${name} > ${name}.txt` });
const gate = { ask: "Ship it?", options: ["ship", "rework"] };
const waiting = (cause) => ({ status: "waiting", needs_you: { cause } });
const ship = ["answer", { answer: "ship" }];
const fixed = (folder) => `test -e ${folder}/fixed`;

/** What the scripted agent does. */
export const script = [
  { when: "Blue, please", do: [{ report: { result: "blue" } }] },
  {
    when: "Pick a colour",
    do: [
      { write: "agent.txt", text: "agent\n" },
      { usage: { tokens: 900, usd: 0.25 } },
      { report: { question: "Which?" } },
    ],
  },
  { when: "Deploy", times: 1, do: [{ ask: { command: "make deploy" }, allowed: [{ hang: true }] }] },
  { when: "Spend", do: [{ usage: { tokens: 5000, usd: 2 } }, { report: { result: "spent" } }] },
  { do: [{ report: { result: "done" } }] },
];

/**
 * A flow run in each state. The old version takes it to `reaches`, and the new one finishes it with `action`.
 * `saves` is a file that its branch must then have. `shared` is a folder that steps can read.
 */
export const cases = (shared) => ({
  done: { steps: { write: write("done") }, reaches: { status: "done" }, saves: "done.txt" },
  failed: {
    steps: { write: write("failed"), break: { run: "exit 1", on_fail: "fail" } },
    reaches: { status: "failed" },
    saves: "failed.txt",
  },
  stopped: {
    steps: { write: write("stopped"), gate },
    reaches: waiting("question"),
    stopped: true,
    saves: "stopped.txt",
  },
  uncommitted: {
    steps: {
      write: { run: "echo new > new.txt; echo more >> README.md" },
      gate,
      read: { run: "grep more README.md" },
    },
    reaches: waiting("question"),
    action: ship,
    saves: "new.txt",
  },
  committed: {
    steps: {
      write: {
        run: "echo a > a.txt; git add a.txt; git -c user.name=A -c user.email=a@example.com commit -qm A; echo b > b.txt",
      },
      gate,
    },
    reaches: waiting("question"),
    action: ship,
    saves: "a.txt",
  },
  session: {
    steps: { work: { prompt: "Pick a colour" } },
    reaches: waiting("question"),
    action: ["answer", { answer: "Blue, please" }],
    saves: "agent.txt",
  },
  permission: { steps: { work: { prompt: "Deploy" } }, reaches: waiting("permission"), action: ["allow"] },
  budget: {
    budget: { usd: 1 },
    steps: { first: { prompt: "Spend" }, second: { prompt: "Finish" } },
    reaches: waiting("budget"),
    action: ["more-budget", { usd: 5 }],
  },
  broken: {
    steps: { write: write("broken"), test: { run: fixed(shared) } },
    reaches: waiting("failed"),
    action: ["retry"],
    saves: "broken.txt",
  },
  limit: {
    steps: { test: { run: fixed(shared), max_runs: 2, on_fail: "test" } },
    reaches: waiting("run_limit"),
    action: ["more-runs", { runs: 1 }],
  },
  parent: { steps: { child: { flow: "uncommitted" } }, children: 1, action: ship, saves: "new.txt" },
  fan: {
    args: { items: { type: "json", default: ["x", "y"] } },
    steps: { each: { for_each: "args.items", parallel: 2, flow: "item", with: { name: "{{ item }}" } } },
    children: 2,
    action: ship,
    saves: "y.txt",
  },
  // It takes the only slot, so the next one is queued.
  running: {
    steps: {
      work: { run: `echo cut > cut.txt; ${fixed(shared)} || { touch ${shared}/began; sleep 600; }` },
    },
    reaches: { status: "running" },
    action: ["retry"],
    saves: "cut.txt",
  },
  queued: { steps: { write: write("queued") }, reaches: { status: "running" }, saves: "queued.txt" },
});

export const childFlows = {
  item: {
    args: { name: { type: "string" } },
    steps: { write: { run: 'echo "$NAME" > "$NAME.txt"', env: { NAME: "{{ args.name }}" } }, gate },
  },
};
