import type { RunInput } from "../../engine/events.ts";
import type { Core } from "../../store/core.ts";
import type { FlowRunHead } from "../../store/flow-run.ts";
import { readHistory } from "../../store/read-flow-runs.ts";

/** What becomes of a run whose workspace no worker can reach. */
export function strand({ state }: FlowRunHead, run_id: number, worker: string): RunInput {
  const why = `The worker ${worker} is gone, and no other can reach this flow run's files.`;
  if (state.run?.id !== run_id) return { type: "run_ended", run_id, outcome: "failed", error: why };
  const stranded = `${why} Retry waits for that worker to come back. Go to starts at a step on another worker, without the files of earlier steps.`;
  return { type: "run_lost", run_id, stranded };
}

/** The action that was taken on the card that `strand` made. It holds only until a run has started. */
export async function answerToStranding(core: Core, head: FlowRunHead, runId: number) {
  if (head.state.run?.id !== runId) return undefined;
  const [last, before] = await readHistory(core.db.prisma, head.id, {
    where: { type: { in: ["run_lost", "retry", "go_to", "run_started"] } },
    take: 2,
    newestFirst: true,
  });
  const answers = before?.type === "run_lost" && before.stranded !== undefined;
  return answers && (last?.type === "retry" || last?.type === "go_to") ? last.type : undefined;
}
