// Usage: npm run bench -- [PART…] [--repeat 5] [--seeds DIR] [--repository DIR] [--setup COMMAND].
// With no part, it runs them all.
// docs/performance.md has the method.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { cpus, tmpdir, totalmem } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { workloads } from "./workloads.mjs";

const PRODUCT_PARTS = [
  "size",
  "page",
  "long",
  "crowd",
  "idle",
  "backlog",
  "review",
  "fan",
  "start",
  "steer",
  "hook",
  "features",
  "agents",
];
const PARTS = ["engines", ...PRODUCT_PARTS];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    repeat: { type: "string", default: "5" },
    seeds: { type: "string" },
    repository: { type: "string" },
    setup: { type: "string" },
  },
});
const asked = positionals.length > 0 ? positionals : PARTS;
const repeat = Number(values.repeat);
const known = [...PARTS, ...Object.keys(workloads)];
if (!asked.every((name) => known.includes(name)) || !(Number.isInteger(repeat) && repeat > 0)) {
  console.error(`The parts are ${known.join(", ")}, and --repeat takes a whole number above 0.`);
  process.exit(1);
}

// A developer's own database must never reach a server that the benchmark starts.
delete process.env.DATABASE_URL;
// Seeding would otherwise bury the figures under a line for each run.
process.env.NEEDS_YOU_LOG_LEVEL ??= "warn";

console.log(
  `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}`,
);

if (asked.some((name) => !PRODUCT_PARTS.includes(name))) {
  const { startCluster } = await import("../scripts/chaos/cluster.ts");
  const { compareEngines } = await import("./engines.mjs");
  const cluster = await startCluster();
  try {
    const only = asked.includes("engines") ? [] : asked;
    await compareEngines({ only, repeat, serverUrl: cluster.urlAt(cluster.port) });
  } finally {
    await cluster.close();
  }
}

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "needs-you-bench-")));
try {
  for (const name of PRODUCT_PARTS.filter((name) => asked.includes(name))) {
    const start = performance.now();
    const { [name]: part } = await import(`./parts/${name}.mjs`);
    const rows = await part({
      scratch,
      repository: values.repository && resolve(values.repository),
      setup: values.setup,
      seeds: resolve(values.seeds ?? scratch),
      repeat,
    });
    console.log(`\n${name}, in ${Math.round((performance.now() - start) / 1000)} s`);
    console.table(rows, ["against", "figure", "ratio", "target", "met"]);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
}
