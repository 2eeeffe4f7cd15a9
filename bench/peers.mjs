// Runs one workload on several engines, each sample in a fresh process with a fresh database.
import { fork } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { percentile } from "./common.mjs";

export const PEERS = {
  "needs-you-sqlite": { engine: "needs-you" },
  "needs-you-pg": { engine: "needs-you", store: "pg" },
  "langgraph-sqlite": { engine: "langgraph" },
  "langgraph-sqlite-full": { engine: "langgraph", synchronous: "FULL" },
  "langgraph-pg": { engine: "langgraph", store: "pg" },
  "dbos-pg": { engine: "dbos", store: "pg" },
  "openworkflow-sqlite": { engine: "openworkflow" },
  "openworkflow-sqlite-tick": { engine: "openworkflow", tick: true },
  "openworkflow-sqlite-tick-normal": { engine: "openworkflow", tick: true, synchronous: "NORMAL" },
  "openworkflow-pg": { engine: "openworkflow", store: "pg" },
  "openworkflow-pg-tick": { engine: "openworkflow", store: "pg", tick: true },
};
const NO_TELEMETRY = { LANGSMITH_TRACING: "false", LANGCHAIN_TRACING_V2: "false", OTEL_SDK_DISABLED: "true" };
const SAMPLE_TIMEOUT_MS = 180_000;

async function withDatabase(peer, serverUrl, use) {
  const dir = await mkdtemp(join(tmpdir(), "peers-"));
  const work = peer.store === "pg" ? withPostgres(serverUrl, (pgUrl) => use({ dir, pgUrl })) : use({ dir });
  return work.finally(() => rm(dir, { recursive: true }));
}

async function withPostgres(serverUrl, use) {
  const admin = new pg.Pool({ connectionString: serverUrl });
  const name = `peers_${randomBytes(6).toString("hex")}`;
  const url = new URL(serverUrl);
  url.pathname = name;
  try {
    await admin.query(`CREATE DATABASE ${name}`);
    return await use(url.href).finally(() => admin.query(`DROP DATABASE ${name} WITH (FORCE)`));
  } finally {
    await admin.end();
  }
}

const sample = (peer, workload, serverUrl) =>
  withDatabase(peer, serverUrl, async (database) => {
    const child = fork(new URL("child.mjs", import.meta.url), {
      env: {
        ...NO_TELEMETRY,
        NODE_ENV: "production",
        PEER_JOB: JSON.stringify({ ...peer, ...database, workload }),
      },
      execArgv: ["--expose-gc", "--disable-warning=ExperimentalWarning"],
      stdio: ["ignore", 2, 2, "ipc"],
      timeout: SAMPLE_TIMEOUT_MS,
      killSignal: "SIGKILL",
    });
    let result;
    child.on("message", (message) => (result = message));
    const [code, signal] = await once(child, "close");
    if (!result) throw new Error(`child ended with ${signal ?? code}`);
    return result;
  });

function summarize(samples) {
  const round = (value) => Number(value.toPrecision(4));
  const metrics = Object.keys(samples[0].metrics).map((key) => {
    const values = samples.map((s) => round(s.metrics[key]));
    return [key, { median: percentile(values, 50), min: Math.min(...values), max: Math.max(...values) }];
  });
  return {
    samples: samples.length,
    ...Object.fromEntries(metrics),
    settings: samples[0].settings,
    node: process.version,
  };
}

/** Gives each peer's figures by its name. */
export async function measure(workload, peers, { repeat, serverUrl }) {
  const samples = new Map(peers.map((peer) => [peer, []]));
  // Peers take turns, so that a burst of outside load does not land on all samples of one peer.
  for (let round = 0; round < repeat; round++) {
    for (const peer of peers) samples.get(peer).push(await sample(PEERS[peer], workload, serverUrl));
  }
  return new Map([...samples].map(([peer, taken]) => [peer, summarize(taken)]));
}
