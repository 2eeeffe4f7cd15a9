// Installs the package in an empty folder, as a user would, and checks that it merges a ticket and serves pages.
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

/** A repository, and settings with the tests' scripted agent. This file also runs on Node 20, which cannot load test/site.ts. */
function writeProject() {
  const [agent, data, project] = ["agent", "data", "project"].map((name) => join(folder, name));
  for (const each of [agent, data, project]) mkdirSync(each);
  const rules = [
    {
      when: "Carry out this task",
      do: [{ run: "echo hello > greeting" }, { report: { result: "Greets." } }],
    },
    { when: "Another agent made this change", do: [{ report: { result: "No doubts." } }] },
    { do: [{ report: { action: "answer", answer: "merge", proposal: "It passes." } }] },
  ];
  writeFileSync(join(agent, "script.json"), JSON.stringify({ rules }));
  const command = [process.execPath, join(import.meta.dirname, "../test/agent.mjs"), agent];
  const settings = {
    agents: { scripted: { command } },
    default_agent: "scripted",
    access: { write: [agent] },
  };
  writeFileSync(join(data, "config.yaml"), JSON.stringify(settings));
  run("git", ["init", "--initial-branch=main"], project);
  run(
    "git",
    [
      "-c",
      "user.name=Test",
      "-c",
      "user.email=test@example.com",
      "commit",
      "--allow-empty",
      "--message=Start",
    ],
    project,
  );
  return project;
}

async function signInLink(server) {
  for await (const line of createInterface(server.stdout)) if (line.startsWith("http")) return new URL(line);
  throw new Error("The server ended before it printed its link.");
}

/** Takes a ticket from its start, through its card, to a merge. */
async function checkTicket(origin, token, projectDir) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  async function postAndWait(path, body) {
    const call = async (path, init) => (await fetch(`${origin}/api/${path}`, { headers, ...init })).json();
    let flowRun = await call(path, { method: "POST", body: JSON.stringify(body) });
    while (flowRun.status === "running") {
      await setTimeout(100);
      flowRun = await call(`flow-runs/${flowRun.id}`);
    }
    return flowRun;
  }
  const args = { task: "Greet", check: "grep hello greeting" };
  const { id, needs_you: card } = await postAndWait("flow-runs", { flow: "ticket", args });
  assert.deepEqual(card?.options, ["merge", "rework"], JSON.stringify(card));
  const ended = await postAndWait(`flow-runs/${id}/answer`, { wait_id: card.wait_id, answer: "merge" });
  assert.equal(ended.status, "done", JSON.stringify(ended));
  assert.equal(run("git", ["show", "main:greeting"], projectDir), "hello");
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
  const projectDir = writeProject();
  run(program, ["check", "node_modules/needs-you/flows/ticket.yaml"]);
  const token = run(program, ["token", "create", "--data", "data"]);

  const args = ["serve", "--data", "data", "--project", "project", "--port", "0"];
  server = spawn(program, args, { cwd: folder, env, stdio: ["ignore", "pipe", "inherit"], timeout: 120_000 });
  const link = await signInLink(server);
  await checkTicket(link.origin, token, projectDir);
  await checkPages(link);
  server.kill();
  assert.deepEqual(await once(server, "exit"), [0, null]);
  console.log(`The installed package works, started by Node ${process.versions.node}.`);
} finally {
  server?.kill("SIGKILL");
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}
