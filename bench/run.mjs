// Usage: npm run bench -- [PART…] [--repeat 5]. With no part, it runs them all. docs/performance.md has the method.
import { cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { startCluster } from "../scripts/chaos/cluster.ts";
import { compareEngines } from "./engines.mjs";

const { values, positionals: only } = parseArgs({
  allowPositionals: true,
  options: { repeat: { type: "string", default: "5" } },
});

console.log(
  `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}`,
);
const cluster = await startCluster();
try {
  await compareEngines({ only, repeat: Number(values.repeat), serverUrl: cluster.urlAt(cluster.port) });
} finally {
  await cluster.close();
}
