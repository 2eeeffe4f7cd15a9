// A team's year of flow runs, made through the product's own use cases. This file plays the agents and the clock.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { mock } from "node:test";
import { openApp } from "../../server/app.ts";
import { acceptInvite, createInvite } from "../../server/auth/invites.ts";
import { ensureOwner } from "../../server/auth/members.ts";
import { startSession } from "../../server/auth/sessions.ts";
import { createOwnerToken } from "../../server/auth/tokens.ts";
import { system } from "../../server/engine/events.ts";
import { act } from "../../server/flow-runs/act.ts";
import { startFlowRun } from "../../server/flow-runs/start-flow-run.ts";
import { addProject } from "../../server/projects/projects.ts";
import { bookSpend } from "../../server/store/ledger.ts";
import { writeSite } from "../../test/site.ts";

// In each list the first is the most common, and the last is rare.
export const PROJECTS = ["shop", "billing", "mobile", "docs", "attic"];
export const FLOWS = ["feature", "bugfix", "review", "upgrade", "triage", "release", "translate", "audit"];
const MEMBERS = ["Ana", "Bo", "Chidi", "Dara", "Emil", "Farah"];
const VERBS = ["fix", "add", "update", "remove", "rename", "document", "profile", "untangle"];
const NOUNS = ["checkout", "login", "search", "invoice", "cache", "export", "upload", "theme", "ledger"];
export const RARE_WORD = "quokka";

/** However many flow runs there are, so many of the ended and of the waiting have each rare value. */
const RARE = 8;
const YEAR_MS = 365 * 24 * 3600_000;

const flow = {
  args: { task: { type: "string", required: true } },
  steps: {
    work: {
      prompt: "{{ args.task }}",
      max_runs: 1,
      next: [
        { when: "steps.work.result.again", to: "work" },
        { when: "steps.work.result.unsure", to: "check" },
        { to: "end" },
      ],
    },
    check: { ask: "Is this ready to ship: {{ args.task }}?" },
  },
};

function randomFrom(seed) {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

async function play(app, { index, count, ends, members, random }) {
  const spacing = Math.max(Math.floor(count / RARE), 8);
  const rare = (slot) => index % spacing === slot;
  const common = (list) => list[Math.floor(random() ** 2 * (list.length - 1))];
  const pick = (list, slot) => (rare(slot) ? list.at(-1) : common(list));
  const member = pick(members, 0);
  const person = { kind: "person", ...member, via: "page" };
  const ticket = Math.floor(random() * 36 ** 5).toString(36);
  const task = `${common(VERBS)} the ${common(NOUNS)} ${rare(1) ? RARE_WORD : common(NOUNS)} for ${ticket}`;
  const request = { flow: pick(FLOWS, 2), project: pick(PROJECTS, 3), args: { task } };
  const [luck, cost] = [random(), random()];

  const begun = await startFlowRun(app, request, person);
  async function run({ id, state }, outcome) {
    const run_id = state.wait?.proposer ?? state.run.id;
    const report = (input) => app.flowRuns.dispatch(id, { ...input, run_id }, system);
    const [, { flowRun }] = await Promise.all([
      report({ type: "run_started" }),
      report({ type: "run_ended", ...outcome }),
    ]);
    return flowRun;
  }
  const usage = { usd: cost, tokens: Math.round(cost * 90_000), ms: Math.round(cost * 300_000) };
  await bookSpend(app, begun, begun.state.run.id, { ...usage, unpriced: 0 });
  const fails = !rare(4) && luck < (ends ? 0.05 : 0.2);
  const result = { again: rare(4), unsure: !ends || luck > 0.9 };
  const outcome = fails
    ? { outcome: "failed", error: `3 tests failed in ${ticket}` }
    : { outcome: "result", result };
  const { id, state } = await run(begun, { ...outcome, usage });
  if (!state.wait) return;
  const wait_id = state.wait.id;
  if (ends) {
    const deed = state.wait.cause === "question" ? { type: "answer", answer: "yes" } : { type: "stop" };
    await act(app, id, { ...deed, wait_id }, person);
  } else if (luck > 0.4 && luck < 0.7 && state.wait.cause === "question") {
    const action = { action: "answer", answer: "yes" };
    const proposing = await act(app, id, { type: "propose", wait_id }, person);
    await run(proposing, { outcome: "proposal", text: "The tests pass, and the change is small.", action });
  } else if (luck > 0.9) {
    const { id: ownerId, name } = common(members);
    await act(app, id, { type: "claim", wait_id, owner: { id: ownerId, name } }, person);
  }
}

async function fill(app, members, { ended, waiting }) {
  const random = randomFrom(1);
  const now = Date.now();
  const AT_ONCE = 200;
  mock.timers.enable({ apis: ["Date"], now });
  try {
    for (let first = 0; first < Math.max(ended, waiting); first += AT_ONCE) {
      const share = (first + AT_ONCE) / Math.max(ended, waiting, AT_ONCE);
      mock.timers.setTime(Math.round(now - YEAR_MS * (1 - share) - 3600_000));
      const from = first / Math.max(ended, waiting, AT_ONCE);
      const due = (count, ends) => {
        const plays = [];
        for (let index = Math.round(from * count); index < Math.round(share * count); index++)
          plays.push(play(app, { index, count, ends, members, random }));
        return plays;
      };
      await Promise.all([...due(ended, true), ...due(waiting, false)]);
    }
  } finally {
    mock.timers.reset();
  }
}

/** Gives a folder that `serve` can run on, and ways to sign in. One that `root` already holds is used again. */
export async function seed(root, { ended = 0, waiting = 0 }) {
  const folder = join(root, `seed-${ended}-${waiting}`);
  const manifest = join(folder, "site.json");
  if (existsSync(manifest)) return JSON.parse(readFileSync(manifest, "utf8"));
  rmSync(folder, { recursive: true, force: true });
  const dataDir = join(folder, "data");
  const flows = Object.fromEntries(FLOWS.map((name) => [name, flow]));
  for (const name of PROJECTS) writeSite({ dataDir, projectDir: join(folder, name) }, { flows });

  const projectDir = join(folder, PROJECTS[0]);
  const app = await openApp({ dataDir, projectDir, runner: false });
  // For this connection only. Nothing is measured on it.
  await app.db.prisma.$executeRawUnsafe("PRAGMA synchronous = OFF");
  for (const name of PROJECTS) await addProject(app, join(folder, name));
  const owner = await ensureOwner(app);
  const members = [];
  for (const name of MEMBERS) {
    const { url } = await createInvite(app, owner, "member", "http://127.0.0.1");
    members.push(await acceptInvite(app, new URL(url).hash.slice(1), name, "a password for the benchmark"));
  }
  await fill(app, members, { ended, waiting });

  const cookies = [];
  for (const member of members) cookies.push((await startSession(app, member, "link"))[0].split(";")[0]);
  const site = { dataDir, projectDir, cookies, token: await createOwnerToken(app, "admin") };
  await app.close();
  writeFileSync(manifest, JSON.stringify(site));
  return site;
}
