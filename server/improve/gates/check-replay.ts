import { setImmediate } from "node:timers/promises";
import type { Flow } from "../../flows/flow.ts";
import type { Evidence } from "../evidence.ts";
import type { Improvement } from "../improvement.ts";
import { replayAgainst } from "../replay/replay-against.ts";
import { type FlowRunReplay, readRecorded } from "../replay/replay-flow-runs.ts";

/** Replays the collected flow runs against the edit. What an earlier version already made worse is not its fault. */
export async function replayEdit(
  { core, signal }: Improvement,
  { flow_runs }: Evidence,
  original: Flow,
  edited: Flow,
) {
  const replays: FlowRunReplay[] = [];
  const problems: string[] = [];
  for (const { id } of flow_runs) {
    // SQLite answers without yielding, so a stop or a timeout would go unnoticed.
    await setImmediate(undefined, { signal });
    const recorded = await readRecorded(core, await core.flowRuns.head(id));
    const [was, now] = [replayAgainst(recorded, original), replayAgainst(recorded, edited)];
    replays.push({ flow_run_id: id, ...now });
    const fresh = now.differences.filter(
      ({ message }) => !was.differences.some((old) => old.message === message),
    );
    if (now.verdict === "worse" && (was.verdict !== "worse" || now.replayed.waits > was.replayed.waits)) {
      const how = fresh.map(({ message }) => message).join(" ");
      problems.push(`Flow run ${id} ended well, and would now fail or wait more. ${how}`);
    }
    for (const step of now.skipped_asks.filter((ask) => !was.skipped_asks.includes(ask)))
      problems.push(`Flow run ${id} would now go around the question at ${step}.`);
  }
  return { replays, problems };
}
