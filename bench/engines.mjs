// Our engine beside its rivals. A ratio above 1 is in our favour, whether the measure is a rate or a time.
import { measure } from "./peers.mjs";

// As they ship, with every step on disk before the next starts.
const SQLITE = ["needs-you-sqlite", "openworkflow-sqlite", "langgraph-sqlite-full"];
const POSTGRES = ["needs-you-pg", "dbos-pg", "openworkflow-pg", "langgraph-pg"];
// Parking 10,000 runs takes these two minutes as they ship. The variants list with the same query.
const LISTS = ["needs-you-sqlite", "openworkflow-sqlite-tick", "langgraph-sqlite"];

const throughput = (database, peers, target) =>
  Object.entries({ w1a: 10, w1c: 200 }).map(([workload, length]) => ({
    name: `steps per second, 50 at once of ${length} steps, ${database}`,
    workload,
    peers,
    metric: "stepsPerSecond",
    rate: true,
    target,
  }));

const MEASURES = [
  ...throughput("SQLite", SQLITE, 10),
  ...throughput("PostgreSQL", POSTGRES, 4),
  { name: "ms per step, one flow run alone", workload: "w1b", peers: SQLITE, metric: "msPerStep", target: 1 },
  { name: "ms from answer to next step, p50", workload: "w2", peers: SQLITE, metric: "p50Ms", target: 1 },
  { name: "ms from answer to next step, p99", workload: "w2", peers: SQLITE, metric: "p99Ms", target: 1 },
  { name: "ms for the 50 oldest of 10,000 waits", workload: "w3", peers: LISTS, metric: "listMs", target: 2 },
  { name: "MB of heap for 1,000 more waits", workload: "memory", peers: SQLITE, metric: "heapMb", most: 2 },
  { name: "MB of RSS for 1,000 more waits", workload: "memory", peers: SQLITE, metric: "rssMb" },
];

export async function compareEngines({ only, ...options }) {
  const results = new Map();
  const rows = {};
  for (const { name, workload, peers, metric, rate, target, most } of MEASURES) {
    if (only.length > 0 && !only.includes(workload)) continue;
    const key = [workload, ...peers].join();
    if (!results.has(key)) results.set(key, await measure(workload, peers, options));
    const figures = [...results.get(key)].map(([peer, result]) => ({
      peer,
      ...result[metric],
      settings: result.settings,
    }));
    for (const figure of figures) console.error(name, JSON.stringify(figure));

    const [ours, ...rivals] = figures;
    const [best] = rivals.sort((a, b) => (rate ? b.median - a.median : a.median - b.median));
    const ratio = rate ? ours.median / best.median : best.median / ours.median;
    rows[name] = {
      ours: ours.median,
      "best rival": `${best.peer} ${best.median}`,
      ...(target && { ratio: Number(ratio.toFixed(2)), target: `${target}×`, met: ratio >= target }),
      ...(most && { target: `under ${most}`, met: ours.median < most }),
    };
  }
  if (Object.keys(rows).length > 0) console.table(rows);
}
