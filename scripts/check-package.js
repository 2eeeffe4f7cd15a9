// Installs the package in an empty folder, as a user would, and checks that it runs a flow and serves pages.
// With no argument it installs the tarball of the build at hand; or name any source, such as a git URL.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";

const folder = mkdtempSync(join(tmpdir(), "needs-you-package-"));
const env = { ...process.env, DATABASE_URL: "" };
const run = (program, args, cwd = folder) =>
  execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }).trim();

function pack() {
  const name = run(
    "npm",
    ["pack", "--silent", "--ignore-scripts", "--pack-destination", folder],
    process.cwd(),
  );
  return join(folder, name.split("\n").at(-1));
}

async function signInLink(server) {
  for await (const line of createInterface(server.stdout)) if (line.startsWith("http")) return new URL(line);
  throw new Error("The server ended before it printed its link.");
}

async function checkFlow(origin, token) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const call = async (path, init) => (await fetch(`${origin}/api/${path}`, { headers, ...init })).json();
  let flowRun = await call("flow-runs", { method: "POST", body: JSON.stringify({ flow: "greet" }) });
  while (flowRun.status === "running") {
    await setTimeout(100);
    flowRun = await call(`flow-runs/${flowRun.id}`);
  }
  assert.equal(flowRun.steps?.greet.result, "hello", JSON.stringify(flowRun));
}

async function checkPages(link) {
  const signIn = await fetch(link, { redirect: "manual" });
  const cookie = signIn.headers.getSetCookie().map((text) => text.split(";")[0]);
  const page = await fetch(link.origin, { headers: { cookie: cookie.join("; ") } });
  assert.equal(page.status, 200);
  const assets = (await page.text()).match(/\/_next\/static\/[^"\\]+/g);
  for (const path of new Set(assets)) {
    const asset = await fetch(link.origin + path);
    assert.ok(asset.ok && (await asset.arrayBuffer()).byteLength > 0, path);
  }
  assert.ok(assets, "The page names no scripts.");
}

let server;
try {
  writeFileSync(join(folder, "package.json"), "{}");
  // Without install scripts, as the strictest npm settings have it. A git source needs them to build.
  const source = process.argv[2] ? [process.argv[2]] : ["--ignore-scripts", pack()];
  run("npm", ["install", "--no-audit", "--no-fund", "--loglevel=error", "--prefer-offline", ...source]);

  const program = join(folder, "node_modules/.bin/needs-you");
  const flows = join(folder, "project/.needs-you/flows");
  mkdirSync(flows, { recursive: true });
  writeFileSync(join(flows, "greet.yaml"), "description: Greet\nsteps:\n  greet: { run: echo hello }\n");
  run(program, ["check", join(flows, "greet.yaml")]);
  const token = run(program, ["token", "create", "--data", "data"]);

  const args = ["serve", "--data", "data", "--project", "project", "--port", "0"];
  server = spawn(program, args, { cwd: folder, env, stdio: ["ignore", "pipe", "inherit"], timeout: 120_000 });
  const link = await signInLink(server);
  await checkFlow(link.origin, token);
  await checkPages(link);
  server.kill();
  assert.deepEqual(await once(server, "exit"), [0, null]);
  console.log(`The installed package works, started by Node ${process.versions.node}.`);
} finally {
  server?.kill("SIGKILL");
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}
