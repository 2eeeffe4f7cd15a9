// Stores a small backup in today's format under test/stored-data, which every later version must open.
// Run it for each release that has a new migration, and never again for one that has been released.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { openApp } from "../server/app.ts";
import { hashSecret } from "../server/auth/secrets.ts";
import { createOwnerToken } from "../server/auth/tokens.ts";
import { system } from "../server/engine/events.ts";
import { startFlowRun } from "../server/flow-runs/start-flow-run.ts";
import { writeBackup } from "../server/store/backup/write-backup.ts";
import { writeSite } from "../test/site.ts";

const flows = {
  done: { steps: { greet: { run: "echo hello" } } },
  failed: { steps: { break: { run: "exit 1", on_fail: "fail" } } },
  stopped: { steps: { gate: { ask: "Go on?" } } },
  question: {
    steps: {
      before: { set: { word: "kept" } },
      gate: { ask: "Ship it?", options: ["ship", "rework"] },
      after: { set: { said: "{{ steps.before.result.word }} {{ steps.gate.result }}" } },
    },
  },
  broken: { steps: { test: { run: "test -e mended" } } },
  limit: { steps: { loop: { set: { n: 1 }, max_runs: 2, next: "loop" } } },
  parent: { steps: { child: { flow: "question" } } },
  running: { steps: { work: { run: "test -e mended || sleep 600" } } },
  queued: { steps: { work: { run: "echo later" } } },
};
const lanes = { done: "ended", failed: "ended", parent: "running", running: "running", queued: "queued" };

const root = mkdtempSync(join(tmpdir(), "needs-you-stored-"));
const site = writeSite({ dataDir: join(root, "data"), projectDir: join(root, "shop") }, { flows });
writeFileSync(join(site.dataDir, "config.yaml"), "concurrency: 1\n");
const app = await openApp({ ...site, runner: true });
const { prisma } = app.db;
try {
  await createOwnerToken(app, "admin");
  await prisma.apiToken.updateMany({ data: { hash: hashSecret("ny_stored") } });
  for (const flow of Object.keys(flows)) {
    const { id } = await startFlowRun(app, { flow }, system);
    const lane = lanes[flow as keyof typeof lanes] ?? "needs_you";
    const isThere = flow === "parent" ? { parentId: id, lane: "needs_you" } : { id, lane };
    while ((await prisma.flowRun.count({ where: isThere })) === 0) await setTimeout(20);
    if (flow === "stopped") await app.flowRuns.dispatch(id, { type: "stop" }, system);
  }
  await prisma.project.updateMany({ data: { path: "/srv/shop" } });
  await prisma.workspace.updateMany({ data: { path: "/srv/shop" } });
  await writeBackup(site, join(root, "backup.db"));
  const file = `test/stored-data/${readdirSync("prisma/migrations").sort().at(-1)}.db.gz`;
  writeFileSync(file, gzipSync(readFileSync(join(root, "backup.db")), { level: 9 }));
  console.log(`Wrote ${file}`);
} finally {
  await app.close();
  rmSync(root, { recursive: true, force: true });
}
