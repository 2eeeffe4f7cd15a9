// What a server costs at rest while many flow runs wait for their pull requests, and many more are blocked.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { openApp } from "../../server/app.ts";
import { system } from "../../server/engine/events.ts";
import { startFlowRun } from "../../server/flow-runs/start-flow-run.ts";
import { lookAtPull } from "../../server/landing/pull-state.ts";
import { connectTo } from "../../server/pull-requests/workspace-forge.ts";
import { bounded } from "../product/figures.mjs";
import { newSite, serve } from "../product/server.mjs";
import { cpuMs, family, megabytes } from "./idle.mjs";

const WATCHING = 200;
const BLOCKED = 1000;
const REST_MS = 25_000;
const SAMPLE_MS = 40_000;
/** The pace that so many quiet pull requests settle at. */
const PACE_MS = 10_000;

/** A forge on which every pull request's check runs for ever. */
async function startForge() {
  const repo = { full_name: "team/shop", default_branch: "main" };
  const forge = { requests: 0 };
  const server = createServer((request, response) => {
    forge.requests++;
    const path = request.url.split("?")[0].replace("/api/v1/repos/team/shop", "");
    const number = Number(/^\/pulls\/(\d+)$/.exec(path)?.[1]);
    const head = { ref: `needs-you/${number}`, sha: "1".repeat(40), repo };
    const pull = {
      number,
      html_url: "https://example.com",
      title: "",
      state: "open",
      base: { ref: "main" },
      head,
    };
    const list = path.endsWith("/statuses") ? [{ id: 1, context: "test", status: "pending" }] : [];
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify(path === "" ? repo : number ? { ...pull, mergeable: true } : list));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const close = () => void server.close().closeAllConnections();
  return Object.assign(forge, { host: `127.0.0.1:${server.address().port}`, [Symbol.dispose]: close });
}

/** Plays each watching step, as if its pull request had been quiet for a day. */
async function fill(site, host) {
  const app = await openApp({ ...site, runner: false });
  await app.db.prisma.$executeRawUnsafe("PRAGMA synchronous = OFF");
  const table = app.db.prisma.workspace;
  const start = (more) => startFlowRun(app, { flow: "watch", ...more }, system);
  for (let number = 1; number <= WATCHING; number++) {
    const { id, state } = await start();
    const pull = { pullNumber: number, pullUrl: "https://example.com", pullWatcher: id, pullStatus: "open" };
    const place = { flowRunId: id, kind: "project", stage: "ready", path: site.projectDir };
    const row = await table.create({ data: { ...place, ...pull, origin: `http://${host}/team/shop.git` } });
    const look = await lookAtPull(app, await connectTo(app, row, new AbortController().signal), row, number);
    const waiting = { for: "forge", reason: "Waits for test.", seen: look.fingerprint };
    for (const input of [{ type: "run_started" }, { type: "run_waits", waiting }])
      await app.flowRuns.dispatch(id, { ...input, run_id: state.run.id }, system);
  }
  const held = await start({ hold: true });
  await Promise.all(Array.from({ length: BLOCKED }, () => start({ after: [held.id] })));
  await app.pulls.close();
  for (const { flowRunId, pullNumber } of await table.findMany()) {
    const data = {
      pullNewsAt: new Date(Date.now() - 86_400_000),
      pullDueAt: new Date(Date.now() + (pullNumber - 1) * PACE_MS),
    };
    await table.update({ where: { flowRunId }, data });
  }
  await app.close();
}

export async function review({ scratch }) {
  using forge = await startForge();
  const site = newSite(scratch, {
    flows: { watch: { steps: { watch: { uses: "watch_pull_request" } } } },
    settings: { forges: { [forge.host]: { kind: "gitea", token: "for-the-benchmark" } } },
  });
  await fill(site, forge.host);
  await using server = await serve(site);
  await sleep(REST_MS);
  const [cpu, requests] = [cpuMs(family(server.pid)), forge.requests];
  await sleep(SAMPLE_MS);
  const rows = {
    "MB at rest": bounded(megabytes(family(server.pid)), 200),
    "% of a core": bounded(((cpuMs(family(server.pid)) - cpu) / SAMPLE_MS) * 100, 1),
    "requests to the forge in an hour": bounded(((forge.requests - requests) * 3600_000) / SAMPLE_MS, 5000),
  };
  const { items } = await server.api(`/flow-runs?status=running&limit=${WATCHING}`);
  assert.equal(items.filter(({ lane }) => lane === "in_review").length, WATCHING);
  assert(forge.requests > requests, "The server has stopped reading its pull requests.");
  return rows;
}
