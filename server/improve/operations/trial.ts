import { setTimeout as sleep } from "node:timers/promises";
import { system } from "../../engine/events.ts";
import { hasEnded } from "../../engine/state.ts";
import { stopIfOpen } from "../../flow-runs/act.ts";
import type { Operation } from "../../flow-runs/operation.ts";
import { passedImprovement } from "../gates/gates.ts";
import { outcomeOf, startTrials } from "../trial.ts";
import { improvementOf, requireAgreement } from "./improvement-inputs.ts";

const POLL_MS = 1000;

/** A list, or ids as a person types them. */
function idsIn(given: number[] | string): number[] {
  if (typeof given !== "string") return given;
  const words = given.split(/[\s,#]+/).filter((word) => word && word !== "and");
  if (words.every((word) => /^\d{1,9}$/.test(word))) return words.map(Number);
  throw new Error("What to try must be ids of flow runs, such as 12, 15.");
}

/** Tries the sealed edit on past inputs, and ends when the trials have. Each is a flow run with its own cards. */
export const trial: Operation<"trial"> = async (context, given) => {
  const { core, flowRun, runId, live } = context;
  requireAgreement(context, "a live trial");
  const { evidence, edit, edited } = await passedImprovement(improvementOf(context, given));
  const request = {
    projectId: flowRun.projectId,
    name: evidence.flow,
    source: edit.source,
    flow: edited,
    ids: idsIn(given.flow_runs),
    budget: given.budget,
    key: `trial:${flowRun.state.run?.resumes ?? runId}`,
  };
  const ids: number[] = [];
  async function onStart(id: number) {
    ids.push(id);
    await context.record(`started flow run ${id} as a trial`);
  }
  // The trials count their own work, under their own budget, and their cards may wait for days.
  live.clock.pause();
  try {
    live.signal.throwIfAborted();
    const trials = await startTrials(core, { ...request, onStart }, system);
    while ((await core.db.prisma.flowRun.count({ where: { id: { in: ids }, lane: { not: "ended" } } })) > 0)
      await live.idly(sleep(POLL_MS, undefined, { signal: live.signal }));
    return {
      edit: String(given.seals.edit),
      items: await Promise.all(trials.map((each) => outcomeOf(core, each))),
    };
  } catch (error) {
    // After a shutdown the run is taken up again, and then finds its trials still going.
    const isOver = hasEnded((await core.flowRuns.head(flowRun.id)).state);
    if (isOver) await Promise.all(ids.map((id) => stopIfOpen(core, id, system)));
    throw error;
  }
};
