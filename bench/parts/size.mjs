// What a user waits for with 100,000 ended and 10,000 waiting flow runs, against a tenth of that.
import assert from "node:assert/strict";
import { timed } from "../common.mjs";
import { growth, inTurns } from "../product/figures.mjs";
import { FLOWS, PROJECTS, RARE_WORD, seed } from "../product/seed.mjs";
import { pageClient, serve } from "../product/server.mjs";

const MOST = 1.5;
const LANES = ["backlog", "running", "needs_you", "in_review", "ended"];

/** Everything that the board reads when it opens, or when its filter changes. */
export const board =
  (filter, { member = 0, finds = true } = {}) =>
  async ({ url, cookies }) => {
    const { board } = pageClient(url, cookies.at(member));
    const [, ...lanes] = await Promise.all([
      board.counts.query(filter),
      ...LANES.map((lane) => board.lane.query({ ...filter, lane, limit: 15 })),
    ]);
    assert.equal(
      lanes.some(({ items }) => items.length > 0),
      finds,
    );
  };

const mcp = (name, input) => async (server) => {
  const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } };
  const { result } = await server.api("/mcp", call);
  assert(!result.isError, JSON.stringify(result));
};

const rest = (path) => (server) => server.api(path);

const READS = {
  board: board({}),
  "project, common": board({ project: 1 }),
  "project, rare": board({ project: PROJECTS.length }),
  "flow, common": board({ flow: FLOWS[0] }),
  "flow, rare": board({ flow: FLOWS.at(-1) }),
  "cause, common": board({ cause: "question" }),
  "cause, rare": board({ cause: "run_limit" }),
  "mine, common": board({ mine: true }),
  "mine, rare": board({ mine: true }, { member: -1 }),
  "common project and rare flow": board({ project: 1, flow: FLOWS.at(-1) }),
  "common flow and rare cause": board({ flow: FLOWS[0], cause: "run_limit" }),
  "search, common": board({ search: "checkout" }),
  "search, two common": board({ search: "fix checkout" }),
  "search, one letter": board({ search: "q" }),
  "search, rare": board({ search: RARE_WORD }),
  "search, no match": board({ search: "zeppelin" }, { finds: false }),
  "search, two common that never meet": board({ search: "rename profile" }, { finds: false }),
  "search, common, in a rare project": board({ search: "the", project: PROJECTS.length }),
  Insights: rest(`/flows/${FLOWS[0]}/insights`),
  Usage: rest("/usage"),
  "Since you were away": rest("/away"),
  "REST list": rest("/flow-runs"),
  "REST list, waiting": rest("/flow-runs?status=waiting"),
  "REST list, common project": rest("/flow-runs?project=1"),
  "REST list, rare project": rest(`/flow-runs?project=${PROJECTS.length}`),
  "REST list, flow and status": rest(`/flow-runs?flow=${FLOWS.at(-1)}&status=done`),
  "REST list, rare cause": rest("/flow-runs?cause=run_limit"),
  "REST get": rest("/flow-runs/5000"),
  "REST history": rest("/flow-runs/5000/history"),
  "MCP list_flows": mcp("list_flows", {}),
  "MCP get_flow_run": mcp("get_flow_run", { id: 5000 }),
};

const COMMANDS = { "CLI list": ["list"], "CLI show": ["show", "5000"] };

export async function size({ seeds, repeat }) {
  const sites = [
    await seed(seeds, { ended: 10_000, waiting: 1000 }),
    await seed(seeds, { ended: 100_000, waiting: 10_000 }),
  ];
  const rows = {};
  async function startUp(site) {
    const start = performance.now();
    await using server = await serve(site);
    await server.api("/health");
    return performance.now() - start;
  }
  rows["ms to start"] = growth(await inTurns(sites, startUp, { samples: repeat }), MOST);

  await using usual = await serve(sites[0]);
  await using large = await serve(sites[1]);
  async function compare(name, job, options) {
    const times = await inTurns([usual, large], (server) => timed(() => job(server)), options);
    rows[`ms for ${name}`] = growth(times, MOST);
  }
  for (const [name, read] of Object.entries(READS))
    await compare(name, read, { samples: repeat * 5, warmUps: 5 });
  for (const [name, words] of Object.entries(COMMANDS))
    await compare(name, (server) => server.cli(words), { samples: repeat });
  return rows;
}
