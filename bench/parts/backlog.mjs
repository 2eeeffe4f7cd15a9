// What 1,000 blocked flow runs cost a server that has 10,000 ended and 1,000 waiting ones.
import assert from "node:assert/strict";
import { timed } from "../common.mjs";
import { launch } from "../product/browser.mjs";
import { bounded, growth, inTurns } from "../product/figures.mjs";
import { FLOWS, seed } from "../product/seed.mjs";
import { copyOf, serve } from "../product/server.mjs";
import { NPM_START, watch } from "./idle.mjs";
import { visit } from "./page.mjs";
import { board } from "./size.mjs";

const BLOCKED = 1000;
const CHAIN = 10;

/** Chains of flow runs, each behind a card that nobody answers. */
async function block(site) {
  await using server = await serve(site);
  const { items } = await server.api(`/flow-runs?status=waiting&limit=${BLOCKED / CHAIN}`);
  await Promise.all(
    items.map(async ({ id }) => {
      for (let [link, last] = [0, id]; link < CHAIN; link++) {
        const args = { task: `fix the checkout after ${last}` };
        const added = await server.api("/flow-runs", { flow: FLOWS[0], args, after: [last] });
        assert.equal(added.status, "backlog");
        last = added.id;
      }
    }),
  );
  return site;
}

export async function backlog({ seeds, scratch, repeat }) {
  const seeded = await seed(seeds, { ended: 10_000, waiting: 1000 });
  const site = await block(copyOf(scratch, seeded));
  await using browser = await launch();
  const rows = {};
  {
    await using without = await serve(copyOf(scratch, seeded));
    await using blocked = await serve(site);
    async function compare(name, sample, options) {
      rows[`ms ${name}`] = growth(await inTurns([without, blocked], sample, options), 1.5);
    }
    const many = { samples: repeat * 5, warmUps: 5 };
    await compare("for the board's reads", (server) => timed(() => board({})(server)), many);
    await compare("until the board is usable", async (server) => (await visit(browser, server, "")).ms, {
      samples: repeat,
    });
    const ask = { flow: "ask", args: { question: "Ship?" } };
    await compare("to start a flow", (server) => timed(() => server.api("/flow-runs", ask)), many);
    rows["KB of JavaScript at first load"] = bounded((await visit(browser, blocked, "")).bytes / 1000, 200);
  }
  return { ...rows, ...(await watch(browser, "npm start", site, NPM_START)) };
}
