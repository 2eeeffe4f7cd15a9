import { readFileSync } from "node:fs";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { postgresTest } from "../../test/cluster.ts";
import { runOn } from "../../test/command.ts";
import { freshDatabase } from "../../test/database.ts";
import { tempFolder } from "../../test/git.ts";
import { program } from "../../test/serve.ts";
import { restClient, spawnServer, startServer } from "../../test/server.ts";
import { writeSite } from "../../test/site.ts";
import { sleeper } from "../../test/sleeper.ts";

async function serve(site) {
  const child = execa(
    process.execPath,
    [program, "serve", "--data", site.dataDir, "--project", site.projectDir, "--port", "0"],
    {
      env: { DATABASE_URL: site.databaseUrl ?? "", NEEDS_YOU_LOG_LEVEL: "info" },
      reject: false,
    },
  );
  onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  child.stdout.on("data", (chunk) => {
    output += chunk;
  });
  await expect.poll(() => output).toMatch(/\/link\/\w+\n/);
  const [url, link] = output.match(/http:\S+/g);
  async function stop() {
    child.kill("SIGTERM");
    const { exitCode, stderr } = await child;
    return { exitCode, stderr, lines: stderr.split("\n").map((line) => JSON.parse(line)) };
  }
  return { ...restClient(url, (await runOn(site, "token", "create")).stdout), link, stop };
}

async function newSite(options) {
  const { dataDir, url: databaseUrl } = await freshDatabase();
  return { ...writeSite({ dataDir, projectDir: tempFolder() }, options), databaseUrl };
}

test("SIGTERM with runs under way ends their processes and exits cleanly, and the next start picks each up", async () => {
  const { command: mark, alive: sleepers } = sleeper();
  const site = await newSite({
    flows: {
      once: { steps: { work: { run: `touch once; ${mark}` } } },
      again: { steps: { work: { run: `test -e again || { touch again; ${mark}; }`, repeatable: true } } },
      agent: { steps: { work: { prompt: "Work" } } },
    },
    script: [{ times: 1, do: [{ hang: true }] }, { do: [{ report: { result: "resumed" } }] }],
  });
  const first = await serve(site);
  const [once, again, agent] = [
    await first.start("once"),
    await first.start("again"),
    await first.start("agent"),
  ];
  await expect.poll(sleepers).toBe(2);
  await expect.poll(() => site.agent.seen("hang")).toHaveLength(1);

  const { exitCode, lines } = await first.stop();
  expect(exitCode).toBe(0);
  expect(lines).toMatchObject([{ msg: "Started" }, { msg: "Stopping", liveRuns: 3 }, { msg: "Stopped" }]);
  expect(sleepers()).toBe(0);

  const second = await serve(site);
  await second.waitAt(once, { cause: "interrupted" });
  await second.until(again, { status: "done" });
  await second.until(agent, { status: "done", result: "resumed" });
  await second.stop();
});

test("the log has a line for each run's end but a set step's, and no secret of a request or a flow", async () => {
  const site = await newSite({
    flows: {
      work: {
        args: { word: { type: "string" } },
        steps: {
          note: { set: { word: "{{ args.word }}" } },
          say: { run: 'echo "$WORD"', env: { WORD: "{{ args.word }}" } },
          break: { run: 'echo "$WORD" >&2; exit 1', env: { WORD: "{{ args.word }}" }, on_fail: "fail" },
        },
      },
    },
  });
  const server = await serve(site);
  await fetch(server.link, { redirect: "manual" });
  await server.send("/chat/groupme/a-callback-secret", {});
  await server.until(await server.start("work", { word: "a-private-word" }), { status: "failed" });
  const { stderr, lines } = await server.stop();
  expect(lines).toMatchObject([
    {
      level: "info",
      msg: "Started",
      url: server.url,
      version: JSON.parse(readFileSync("package.json")).version,
    },
    { msg: "A run ended", flowRunId: 1, flow: "work", step: "say", outcome: "result" },
    { msg: "A run failed", step: "break" },
    { msg: "A flow run ended", status: "failed" },
    { msg: "Stopping" },
    { msg: "Stopped" },
  ]);
  for (const secret of [server.token, server.link.split("/").at(-1), "a-callback-secret", "a-private-word"]) {
    expect(stderr).not.toContain(secret);
  }
});

test("the metrics need a token, and count lanes, steps and waits", async () => {
  const server = await startServer({
    flows: {
      quick: { steps: { a: { set: { n: 1 } }, b: { set: { n: 2 } } } },
      gate: { steps: { gate: { ask: "Well?" } } },
      slow: { steps: { work: { run: "sleep 600" } } },
    },
  });
  await server.until(await server.start("quick"), { status: "done" });
  await server.until(await server.start("slow"), { lane: "running" });
  const id = await server.start("gate");
  await server.waitAt(id);
  await server.app.db.prisma.flowRun.update({
    where: { id },
    data: { since: new Date(Date.now() - 3_600_000) },
  });

  expect((await fetch(`${server.url}/api/metrics`)).status).toBe(401);
  const reply = await fetch(`${server.url}/api/metrics`, {
    headers: { authorization: `Bearer ${server.token}` },
  });
  const samples = (await reply.text()).split("\n").filter((line) => line && !line.startsWith("#"));
  for (const sample of samples) expect(sample).toMatch(/^[a-z_]+(\{\w+="\w+"\})? [\d.]+$/);
  const values = Object.fromEntries(
    samples.map((line) => line.split(" ")).map(([name, value]) => [name, Number(value)]),
  );
  expect(values).toMatchObject({
    'needs_you_flow_runs{lane="backlog"}': 0,
    'needs_you_flow_runs{lane="queued"}': 0,
    'needs_you_flow_runs{lane="running"}': 1,
    'needs_you_flow_runs{lane="needs_you"}': 1,
    'needs_you_flow_runs{lane="in_review"}': 0,
    'needs_you_flow_runs{lane="ended"}': 1,
    'needs_you_ended_flow_runs_total{status="done"}': 1,
    'needs_you_outbox_messages{status="pending"}': 0,
    needs_you_live_runs: 1,
    needs_you_steps_total: 2,
    needs_you_oldest_queued_seconds: 0,
  });
  expect(values.needs_you_oldest_wait_seconds).toBeGreaterThanOrEqual(3600);
  expect(values.needs_you_commits_total).toBeGreaterThan(2);
});

postgresTest(
  "without DATABASE_URL, a command leaves the data folder of a server on PostgreSQL alone",
  async () => {
    const server = await spawnServer();
    for (const command of ["backup", "login"]) {
      const { exitCode, stderr } = await runOn({ dataDir: server.dataDir }, command);
      expect([exitCode, stderr]).toEqual([1, expect.stringContaining("last ran on PostgreSQL")]);
    }
  },
);
