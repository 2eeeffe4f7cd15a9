import { type HistoryEvent, outcomeIn } from "../engine/events.ts";
import { findStep } from "../flows/find-step.ts";
import type { Core } from "../store/core.ts";
import { readEvents, readHistory } from "../store/read-flow-runs.ts";
import { withoutMiddle } from "../text/shorten.ts";
import { withShortResult } from "./history.ts";
import { walkHistory } from "./trail.ts";

const LONGEST = 4000;

/** Why a flow run failed or was stopped. Null for any other. */
export async function readEnding(core: Core, id: number) {
  const head = await core.flowRuns.head(id);
  const { flow, state } = head;
  if (state.status !== "failed" && state.status !== "stopped") return null;
  const { prisma } = core.db;

  async function outcomeOf(step: string | undefined) {
    const seq = step === undefined ? undefined : state.steps.get(step)?.seq;
    const [event] = seq ? await readEvents(core.db, id, [seq]) : [];
    if (!event || step === undefined) return [];
    const { result, error } = outcomeIn(withShortResult(event));
    return [{ step, seq: event.seq, result, error: error && withoutMiddle(error, LONGEST) }];
  }
  const [, before] = await readHistory(prisma, id, { take: 2, newestFirst: true });
  const ending = { step: state.step, by: before?.actor_id ? before.actor : null };
  if (state.status === "stopped") return { ...ending, asked: await askedAt(core, id, before), outcomes: [] };

  const last = await outcomeOf(state.step);
  const failedStep = [...(await walkHistory(core, head)).failed].at(-1);
  const earlier = last[0]?.error || failedStep === state.step ? [] : await outcomeOf(failedStep);
  // A last step that leads to `fail` whatever its result only tidies up after the failure.
  const hasChosen = findStep(flow, state.step)?.next.some(({ when }) => when !== undefined);
  return { ...ending, asked: null, outcomes: hasChosen || !earlier[0] ? [...last, ...earlier] : earlier };
}

/** What the card said that was open when the flow run was stopped. */
async function askedAt({ db }: Core, id: number, stop: HistoryEvent | undefined): Promise<string | null> {
  if (!stop || !("cause" in stop) || !stop.cause) return null;
  const [wait] = await readHistory(db.prisma, id, { where: { type: "wait" }, take: 1, newestFirst: true });
  return wait?.type === "wait" ? withoutMiddle(wait.question, LONGEST) : null;
}
