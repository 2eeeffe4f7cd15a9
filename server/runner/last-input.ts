import type { Actor, Changes, RunInput } from "../engine/events.ts";
import type { Usage } from "../engine/usage.ts";
import type { Job } from "./job.ts";
import type { Interruption } from "./live-run.ts";
import type { Ending } from "./run-context.ts";
import { timedOut } from "./work-clock.ts";

const FIRST_PAUSE_MS = 30_000;
const LONGEST_PAUSE_MS = 30 * 60_000;

type End = { ending: Ending; interruption?: Interruption; usage: Usage; changes?: Changes };

export type LastInput = { input: RunInput; actor?: Actor };

/** What a run tells the engine as it ends. A cancelled one tells nothing. */
export function lastInput(
  { job, clock }: { job: Job; clock: { limitMs: number } },
  end: End,
): LastInput | undefined {
  const { ending, interruption } = end;
  const run_id = job.runId;
  if (interruption?.type === "cancelled") return undefined;
  if (interruption?.type === "released") return { input: { type: "run_lost", run_id } };
  // Work that was finished just as its time or budget ran out is done, and paid for.
  if (!interruption || (ending.outcome !== "failed" && ending.outcome !== "limited")) return ended(job, end);
  if (interruption.type === "budget")
    return { input: { type: "budget_spent", run_id, ...interruption.spent } };
  const output = ending.outcome === "failed" ? ending.error.replace(/^.*/, "") : "";
  return ended(job, { ...end, ending: { outcome: "failed", error: timedOut(clock.limitMs) + output } });
}

function ended({ flowRun, runId: run_id, role }: Job, { ending, usage, changes }: End): LastInput {
  if (ending.outcome === "saved") return { input: { type: "ended", run_id, status: "done" } };
  if (ending.outcome !== "limited") {
    const { by, ...outcome } = ending;
    const input = { type: "run_ended", run_id, ...outcome, usage, changes } as const;
    return by ? { input, actor: { kind: "system", name: by } } : { input };
  }
  const { reason } = ending;
  if (role === "proposer")
    return { input: { type: "run_ended", run_id, outcome: "failed", error: reason, usage } };
  const backoff = Math.min(FIRST_PAUSE_MS * 2 ** (flowRun.state.run?.pauses ?? 0), LONGEST_PAUSE_MS);
  const until = ending.until !== null && ending.until > Date.now() ? ending.until : Date.now() + backoff;
  return { input: { type: "run_paused", run_id, until, reason } };
}
