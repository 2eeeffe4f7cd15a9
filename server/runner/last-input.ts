import { needsPayment } from "../agents/setback.ts";
import type { Actor, Changes, RunInput } from "../engine/events.ts";
import type { Usage } from "../engine/usage.ts";
import type { RunJob } from "./jobs.ts";
import type { Interruption } from "./live-run.ts";
import type { Ending } from "./run-context.ts";
import { timedOut } from "./work-clock.ts";

const FIRST_PAUSE_MS = 30_000;
// With no reset time, these come to about half an hour.
const MAX_BLIND_PAUSES = 6;
const MAX_PAUSES = 30;
// A weekly limit is the longest that is waited out.
const FARTHEST_RESET_MS = 8 * 24 * 3600_000;

type End = { ending: Ending; interruption?: Interruption; usage: Usage; changes?: Changes };

export type LastInput = { input: RunInput; actor?: Actor };

/** What a run tells the engine as it ends. A cancelled one tells nothing. */
export function lastInput(
  { job, clock }: { job: RunJob; clock: { limitMs: number } },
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
  const hosts = ending.outcome === "failed" ? ending.hosts : undefined;
  const output = ending.outcome === "failed" ? ending.error.replace(/^.*/, "") : "";
  return ended(job, {
    ...end,
    ending: { outcome: "failed", error: timedOut(clock.limitMs) + output, hosts },
  });
}

function ended({ flowRun, runId: run_id, role }: RunJob, { ending, usage, changes }: End): LastInput {
  if (ending.outcome === "ready") return { input: { type: "ready", run_id, commit: ending.commit } };
  if (ending.outcome === "waiting") return { input: { type: "run_waits", run_id, waiting: ending.waiting } };
  if (ending.outcome === "saved") return { input: { type: "ended", run_id, status: "done" } };
  if (ending.outcome !== "limited") {
    const { by, ...outcome } = ending;
    const isShared = outcome.outcome === "failed" && outcome.hosts && flowRun.parentId !== null;
    const input = {
      type: "run_ended",
      run_id,
      ...outcome,
      ...(isShared && { shared: true as const }),
      usage,
      changes,
    } as const;
    return by ? { input, actor: { kind: "system", name: by } } : { input };
  }
  const { reason } = ending;
  if (role === "proposer")
    return { input: { type: "run_ended", run_id, outcome: "failed", error: reason, usage } };
  const pauses = flowRun.state.run?.pauses ?? 0;
  const resets = ending.until !== null && ending.until > Date.now() ? ending.until : undefined;
  const question = whyNotToWait(reason, resets, pauses);
  if (question) return { input: { type: "limit_reached", run_id, question, reason } };
  const until = resets ?? Date.now() + FIRST_PAUSE_MS * 2 ** pauses;
  return { input: { type: "run_paused", run_id, until, reason } };
}

/** The card's question, where a pause would not end soon or at all. */
function whyNotToWait(reason: string, resets: number | undefined, pauses: number): string | undefined {
  if (resets === undefined && needsPayment(reason))
    return "The agent's account has no quota or credit left. Add some or raise its cap, then retry.";
  if (resets !== undefined && resets > Date.now() + FARTHEST_RESET_MS)
    return `A usage limit does not reset until ${new Date(resets).toDateString()}.`;
  if (pauses >= (resets === undefined ? MAX_BLIND_PAUSES : MAX_PAUSES))
    return `A rate or usage limit still holds after ${pauses + 1} tries.`;
  return undefined;
}
