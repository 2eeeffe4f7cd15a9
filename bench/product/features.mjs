// The table of the `features` part. `fill` makes the data, and each measure is its target and how it is sampled.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { terminalSession } from "../../test/terminal-session.ts";
import { inFlight, timed } from "../common.mjs";
import { untilDrawn } from "./browser.mjs";

/** For one page of results, or one action. */
const FLAT = 1.5;
/** For work that must grow with its input. */
const GROWS = 10;

/** `share` is the number of samples for each `--repeat`. */
const call = (job) => ({ sample: (subject) => timed(() => job(subject)), share: 3, warmUps: 3 });
const slow = (sample) => ({ sample, share: 0.6, warmUps: 1 });
const at = (path, { id }) => path.replace(":id", id);
const get = (path) => call((subject) => subject.api(at(path, subject)));
const cli = (words) => slow((subject) => timed(() => subject.cli(at(words, subject).split(" "))));
const page = (path, selector) =>
  slow((subject) => untilDrawn(subject.window, subject.url + at(path, subject), selector));

const range = (length) => [...Array(length).keys()];
const tickets = (size) =>
  range(size)
    .map((n) => `- Fix the rounding of invoice ${n}`)
    .join("\n");
const args = { task: { type: "string", default: "Fix the rounding" } };
const ask = { ask: "Ship it?" };
const flows = {
  ticket: { args, steps: { ask } },
  quick: { args, steps: { work: { set: { ok: true } } } },
  command: { steps: { work: { run: "seq 20000" } } },
  talk: { args, steps: { ask, work: { prompt: "{{ args.task }}" } } },
};
const plain = () => ({ flows });

const start = async ({ api, until }, body, status) => until((await api("/flow-runs", body)).id, status);
const answer = ({ api }, { id, needs_you: { wait_id } }) =>
  api(`/flow-runs/${id}/answer`, { wait_id, answer: "yes" });
const addList = async ({ api, size }, more) =>
  (await api("/backlog", { text: tickets(size), ...more })).items;
const upload = async ({ api }) => (await api("/attachments?name=trace.bin", randomBytes(100_000))).id;

/** From Start all until the last ticket is done. */
const runList = (more) =>
  slow(async (subject) => {
    const items = await addList(subject, { flow: "quick", ...more });
    return timed(async () => {
      await subject.api("/backlog/start", {});
      await subject.until(items.at(-1).id, "done");
    });
  });

/** Each flow run adds `size` files of 30 lines, and asks before it merges them. */
const change = (size) => ({
  steps: {
    write: {
      run: `cd "$(mktemp -d ./part-XXXXXX)"; for n in $(seq ${size}); do seq -f "export const v%g = $n;" 30 > $n.ts; done`,
    },
    ask,
    merge: { uses: "merge" },
  },
});

const HISTORY = '[aria-label="History"] li';
const OPEN_CARD = "[data-pane] button";

export const FEATURES = [
  {
    unit: "tickets",
    usual: 20,
    site: plain,
    measures: {
      "start all, until they are done": [GROWS, runList()],
      "the same as a chain of `after`": [GROWS, runList({ in_order: true })],
      "add a list": [GROWS, slow((subject) => timed(() => addList(subject)))],
      "add a list, CLI": [
        GROWS,
        slow(({ cli, size, dataDir }) => {
          writeFileSync(join(dataDir, "list.md"), tickets(size));
          return timed(() => cli(["backlog", "add", join(dataDir, "list.md")]));
        }),
      ],
    },
  },
  {
    unit: "in the backlog",
    usual: 20,
    site: plain,
    fill: async (subject) => ({ id: (await addList(subject, { in_order: true })).at(-1).id }),
    measures: {
      "list 20": [FLAT, get("/backlog?limit=20")],
      "list all, CLI": [GROWS, cli("backlog")],
      move: [FLAT, call(({ api, id }) => api(`/flow-runs/${id}/move`, { before: 5 }))],
      "change `after`": [FLAT, call(({ api, id }) => api(`/flow-runs/${id}`, { after: [id - 2] }, "PATCH"))],
      "the board": [FLAT, page("/", '[data-lane="backlog"] article')],
    },
  },
  {
    unit: "unread messages",
    usual: 2,
    site: plain,
    async fill(subject) {
      const { id } = await start(subject, { flow: "talk" }, "waiting");
      for (const n of range(subject.size - 1))
        await subject.api(`/flow-runs/${id}/message`, { text: `Mind ${n}.` });
      return { id };
    },
    measures: {
      "send and withdraw one": [
        FLAT,
        call(async ({ api, id }) => {
          const { messages } = await api(`/flow-runs/${id}/message`, { text: "Keep the old URL." });
          await api(`/flow-runs/${id}/withdraw`, { message_id: messages.at(-1).message_id });
        }),
      ],
      "the same, CLI": [
        FLAT,
        slow(({ cli, id }) =>
          timed(async () => {
            const { messages } = JSON.parse((await cli(["message", `${id}`, "Hello", "--json"])).stdout);
            await cli(["withdraw", `${id}`, `${messages.at(-1).message_id}`]);
          }),
        ),
      ],
      "the open card": [FLAT, page("/", OPEN_CARD)],
    },
  },
  {
    unit: "attachments",
    usual: 2,
    site: plain,
    measures: {
      "upload them, and run a flow with them": [
        GROWS,
        slow((subject) =>
          timed(async () => {
            const attachments = await Promise.all(range(subject.size).map(() => upload(subject)));
            await start(subject, { flow: "command", attachments }, "done");
          }),
        ),
      ],
    },
  },
  {
    unit: "changed files",
    usual: 20,
    site: (size) => ({ git: true, flows: { change: change(size) } }),
    fill: async (subject) => ({ id: (await start(subject, { flow: "change" }, "waiting")).id }),
    measures: {
      "the diff": [GROWS, get("/flow-runs/:id/diff")],
      "the open card's buttons": [FLAT, page("/", OPEN_CARD)],
      "the open card's diff": [GROWS, page("/", "[data-pane] section.card")],
      "a local merge": [
        GROWS,
        slow(async (subject) => {
          const card = await start(subject, { flow: "change" }, "waiting");
          return timed(() => answer(subject, card).then(() => subject.until(card.id, "done")));
        }),
      ],
    },
  },
  {
    unit: "steps",
    usual: 300,
    site: (size) => ({
      flows: { long: { steps: Object.fromEntries(range(size).map((n) => [`s${n}`, { set: { n } }])) } },
    }),
    fill: async ({ finish }) => ({ id: await finish("long") }),
    measures: {
      "a page of history": [FLAT, get("/flow-runs/:id/history?limit=200")],
      "the flow run with every result": [GROWS, get("/flow-runs/:id")],
      "show, CLI": [GROWS, cli("show :id")],
      "the flow run's page": [FLAT, page("/flow-runs/:id", HISTORY)],
    },
  },
  {
    unit: "cards, and as many answered",
    usual: 100,
    site: plain,
    async fill(subject) {
      await inFlight(subject.size * 2, 20, async (n) => {
        const card = await start(subject, { flow: "ticket" }, "waiting");
        if (n % 2) await answer(subject, card);
      });
      assert((await subject.api("/away")).summary, "There is no summary.");
    },
    measures: {
      "Since you were away": [FLAT, get("/away")],
      "Since you were away, CLI": [FLAT, cli("away")],
      "Since you were away, page": [FLAT, page("/", '[aria-label="Since you were away"]')],
      Insights: [FLAT, get("/flows/ticket/insights?limit=50")],
      "Insights, CLI": [FLAT, cli("insights ticket --limit 50")],
    },
  },
  {
    unit: "rules and secrets",
    usual: 10,
    site: plain,
    async fill({ api, size }) {
      for (const n of range(size)) {
        await api("/projects/1/rules", { kind: "host", value: `docs${n}.example.com` });
        await api(`/projects/1/secrets/KEY_${n}`, { value: randomBytes(24).toString("base64url") }, "PUT");
      }
    },
    measures: {
      "list the rules": [GROWS, get("/projects/1/rules")],
      "list the secrets": [GROWS, get("/projects/1/secrets")],
      "add a ticket": [FLAT, call(({ api }) => api("/backlog", { text: tickets(1) }))],
      "a command that prints 100 KB": [
        FLAT,
        slow((subject) => timed(() => start(subject, { flow: "command" }, "done"))),
      ],
      "the project's page": [FLAT, page("/settings/projects/1", '[aria-label="Secrets"] code')],
    },
  },
  {
    unit: "terminal sessions",
    usual: 5,
    site: plain,
    async fill({ url, token, size }) {
      const sessions = range(size).map((n) => terminalSession(url, token, { id: `s${n}`, lease: 3600 }));
      for (const session of sessions) await session.report({ state: "idle", prompt: "Fix the rounding" });
      return { session: sessions[0] };
    },
    measures: {
      "two reports from a hook": [
        FLAT,
        call(async ({ session }) => {
          await session.report({ state: "working" });
          await session.report({ state: "idle", last_words: "Done." });
        }),
      ],
      "list 5, CLI": [FLAT, cli("list --limit 5")],
      "the board": [FLAT, page("/", '[data-lane="running"] article')],
    },
  },
];
