// One sample: one workload on one engine, in a fresh process with a fresh database. Started by peers.mjs.
import { CHAIN_LENGTHS, workloads } from "./workloads.mjs";

const { engine: name, workload, ...options } = JSON.parse(process.env.PEER_JOB);

const probe = {
  stepTimes: [],
  answered: new Map(),
  // Gives Postgres the statistics that autovacuum would have gathered in a long-lived database.
  async analyze() {
    if (!options.pgUrl) return;
    const pool = new (await import("pg")).Pool({ connectionString: options.pgUrl });
    await pool.query("ANALYZE").finally(() => pool.end());
  },
};

const { open } = await import(`./engines/${name}.mjs`);
const engine = await open({
  ...options,
  chainLengths: CHAIN_LENGTHS,
  onStep: () => probe.stepTimes.push(performance.now()),
  onAnswered: (id, reply) => probe.answered.set(id, { at: performance.now(), reply }),
});
const metrics = await workloads[workload](engine, probe);
process.send({ metrics, settings: await engine.settings() }, () => process.exit(0));
