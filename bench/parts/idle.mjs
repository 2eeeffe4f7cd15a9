// What a server costs while it has nothing to do, and how soon it and the CLI answer. It reads Linux's /proc.

import { execFileSync } from "node:child_process";
import { globSync, readFileSync } from "node:fs";
import { delimiter } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import which from "which";
import { program } from "../../test/serve.ts";
import { timed } from "../common.mjs";
import { CARD, launch, newWindow } from "../product/browser.mjs";
import { bounded, inTurns } from "../product/figures.mjs";
import { seed } from "../product/seed.mjs";
import { copyOf, serve } from "../product/server.mjs";

/** V8 gives memory back about this long after the last work. */
const REST_MS = 25_000;
const CPU_SAMPLE_MS = 5000;

// What a user's shell has, without what npm adds for a script.
const PATH = process.env.PATH.split(delimiter)
  .filter((folder) => !folder.includes("node_modules"))
  .join(delimiter);
const systemNode = which.sync("node", { path: PATH });
export const NPM_START = [which.sync("npm", { path: PATH }), "start", "--silent", "--"];

const read = (file) => readFileSync(file, "utf8");

export function family(pid) {
  const children = globSync(`/proc/${pid}/task/*/children`).flatMap((file) => read(file).match(/\d+/g) ?? []);
  return [pid, ...children.flatMap(family)];
}

const sum = (values) => values.reduce((soFar, value) => soFar + value, 0);
export const megabytes = (pids) =>
  sum(pids.map((pid) => Number(/VmRSS:\s*(\d+)/.exec(read(`/proc/${pid}/status`))[1]) / 1024));
export const cpuMs = (pids) =>
  sum(
    pids
      .flatMap((pid) => globSync(`/proc/${pid}/task/*/schedstat`))
      .map((file) => Number.parseInt(read(file), 10) / 1e6),
  );

export async function watch(browser, name, site, command) {
  await using server = await serve(site, command, { PATH });
  const isNpm = command === NPM_START;
  // npm's own process only waits for ours. It has a row to itself.
  const ours = () => family(server.pid).slice(isNpm ? 1 : 0);
  const rows = {};
  async function rest(when) {
    await sleep(REST_MS - CPU_SAMPLE_MS);
    const before = cpuMs(ours());
    await sleep(CPU_SAMPLE_MS);
    rows[`${name}: MB ${when}`] = bounded(megabytes(ours()), 200);
    rows[`${name}: % of a core ${when}`] = bounded(((cpuMs(ours()) - before) / CPU_SAMPLE_MS) * 100, 1);
  }
  await rest("before any page");
  {
    await using context = await newWindow(browser, server);
    const page = await context.newPage();
    await page.goto(server.url);
    await page.locator(CARD).first().waitFor();
    rows[`${name}: MB as a board has loaded`] = bounded(megabytes(ours()));
    await rest("with a board open");
  }
  await rest("after it is closed");
  if (isNpm) rows[`${name}: MB of npm itself`] = bounded(megabytes([server.pid]));
  return rows;
}

export async function idle({ seeds, scratch, repeat }) {
  const site = await seed(seeds, { ended: 10_000, waiting: 1000 });
  const version = execFileSync(systemNode, ["--version"], { encoding: "utf8" }).split(".")[0].slice(1);
  async function secondStart() {
    const start = performance.now();
    await using server = await serve(site, NPM_START, { PATH });
    await server.api("/health");
    return performance.now() - start;
  }
  const [start] = await inTurns([site], secondStart, { samples: repeat });
  const rows = { "ms for a second npm start": bounded(start, 2000) };
  {
    await using server = await serve(site);
    for (const words of [["list"], ["show", "5000"], ["--help"]]) {
      const [ms] = await inTurns([systemNode], (node) => timed(() => server.cli(words, node)), {
        samples: repeat * 2,
      });
      rows[`ms for needs-you ${words[0]}, Node ${version}`] = bounded(ms, 200);
    }
  }

  await using browser = await launch();
  const watched = await Promise.all([
    watch(browser, "npm start", copyOf(scratch, site), NPM_START),
    watch(browser, `serve on Node ${version}`, copyOf(scratch, site), [systemNode, program, "serve"]),
  ]);
  return Object.assign(rows, ...watched);
}
