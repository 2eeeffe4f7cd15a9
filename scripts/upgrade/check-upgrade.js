// Has an earlier version write data through its own API, kills it, and checks that this version opens all of it.
// `npm run check-upgrade -- FOLDER`, where FOLDER is a built checkout of that version.
// With DATABASE_URL, it uses that PostgreSQL database, which must be empty.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { writeSite } from "../../test/site.ts";
import { cases, childFlows, script } from "./cases.js";
import { differences } from "./differences.js";
import { version } from "./version.js";

assert(process.argv[2], "Usage: npm run check-upgrade -- FOLDER");
const checkouts = { old: resolve(process.argv[2]), now: join(import.meta.dirname, "../..") };
const root = mkdtempSync(join(tmpdir(), "needs-you-upgrade-"));
const folders = { dataDir: join(root, "data"), projectDir: join(root, "shop") };
const shared = mkdtempSync(join(tmpdir(), "needs-you-shared-"));
const all = cases(shared);
const flows = Object.entries(all).map(([name, { args, budget, steps }]) => [name, { args, budget, steps }]);
const site = writeSite(folders, {
  git: true,
  script,
  flows: { ...Object.fromEntries(flows), ...childFlows },
  settings: { access: undefined, concurrency: 1 },
});
const ada = { name: "ada", password: "a long enough password" };
const ids = {};

async function fill(server) {
  const { url } = await server.api("/invites", { role: "member" });
  const joined = await server.send("/auth/join", { secret: new URL(url).hash.slice(1), ...ada }, {});
  await server.api("/invites", { role: "viewer" });
  await server.api("/schedules", {
    name: "Yearly",
    cron: "0 3 29 2 *",
    time_zone: "Europe/Oslo",
    flow: "done",
  });
  await server.api("/incoming-webhooks", { name: "Tickets", scheme: "github", flow: "done" });
  for (const [flow, { reaches, children, stopped }] of Object.entries(all)) {
    const { id } = await server.api("/flow-runs", { flow });
    ids[flow] = id;
    if (reaches) await server.until(id, reaches);
    while (children && (await waitingChildren(server, id)).length < children) await setTimeout(50);
    while (flow === "running" && !existsSync(join(shared, "began"))) await setTimeout(50);
    if (stopped) await server.act(id, "stop");
  }
  // Work is saved just after a wait opens.
  await setTimeout(3000);
  return joined.headers
    .getSetCookie()
    .map((text) => text.split(";")[0])
    .join("; ");
}

async function waitingChildren(server, id) {
  return (await server.api(`/flow-runs?parent=${id}&status=waiting`)).items.map((child) => child.id);
}

async function readAll(server, { diffs }) {
  const read = {};
  async function get(path, part = (reply) => reply) {
    read[path] = part(await server.api(path));
    return read[path];
  }
  const getDiff = (id, range) =>
    diffs &&
    get(`/flow-runs/${id}/diff?${new URLSearchParams(range)}`, ({ files }) => ({
      files,
      count: files.length,
    }));
  for (const list of ["members", "invites", "projects", "schedules", "incoming-webhooks"])
    await get(`/${list}`);
  await get("/usage", ({ total: { usd, tokens } }) => ({ usd, tokens }));
  await get("/audit?limit=200", ({ items }) => items.reverse());
  for (const { id } of (await server.api("/flow-runs?limit=100")).items) {
    const { items } = await get(`/flow-runs/${id}/history`);
    for (const { run_id, changes } of items.filter(({ type }) => type === "run_ended")) {
      await get(`/flow-runs/${id}/runs/${run_id}/log`);
      if (changes) await getDiff(id, { before: changes.before, after: changes.after });
    }
    // These two change as soon as a server starts.
    if (id === ids.running || id === ids.queued) continue;
    await get(`/flow-runs/${id}`);
    await getDiff(id, {});
  }
  return read;
}

async function finish(server) {
  writeFileSync(join(shared, "fixed"), "");
  for (const [flow, { action, children, saves, stopped, reaches }] of Object.entries(all)) {
    const id = ids[flow];
    for (const each of children ? await waitingChildren(server, id) : [id])
      if (action) await server.act(each, ...action);
    await server.until(id, {
      status: stopped ? "stopped" : reaches?.status === "failed" ? "failed" : "done",
    });
    if (saves) execFileSync("git", ["cat-file", "-e", `needs-you/${id}:${saves}`], { cwd: site.projectDir });
  }
  assert(
    site.agent.seen("session").some(({ how }) => how === "resume"),
    "No agent's session was continued.",
  );
}

function compare(what, now, before) {
  const found = differences(now, before);
  console.log(
    `${what}: ${Object.keys(before).length} replies, ${found.length} differences`,
    ...found.map((line) => `\n  ${line}`),
  );
  if (found.length > 0) process.exitCode = 1;
}

let server;
try {
  const [old, now] = [checkouts.old, checkouts.now].map((each) =>
    version(each, folders, process.env.DATABASE_URL),
  );
  const token = old.cli("token", "create");
  server = await old.serve(token);
  const { port } = new URL(server.url);
  const cookie = await fill(server);
  const [before, inBackup] = [
    await readAll(server, { diffs: true }),
    await readAll(server, { diffs: false }),
  ];
  const backup = old.cli("backup", join(root, "backup.db"));
  await server.stop("SIGKILL");

  // The upgrade step for an agent of one's own, whose folder the sandbox now hides.
  const config = join(site.dataDir, "config.yaml");
  writeFileSync(config, `${readFileSync(config)}access: { write: [${site.agent.folder}, ${shared}] }\n`);
  server = await now.serve(token, "--port", port, "--no-runner");
  compare("The upgraded data", await readAll(server, { diffs: true }), before);
  assert.equal((await server.api("/me", undefined, { cookie })).name, ada.name);
  await server.send("/auth/sign-in", ada, {});
  await server.stop();
  server = await now.serve(token);
  await finish(server);
  await server.stop();
  console.log(
    `All ${Object.keys(all).length} flow runs ended as they should, with their work on their branches.`,
  );

  now.cli("restore", backup, "--replace");
  server = await now.serve(token, "--port", port, "--no-runner");
  compare("The restored backup", await readAll(server, { diffs: false }), inBackup);
} finally {
  await server?.stop();
  for (const folder of [root, shared]) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}
