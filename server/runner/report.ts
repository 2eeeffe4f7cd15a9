import { setTimeout } from "node:timers/promises";
import { type Actor, type RunInput, system } from "../engine/events.ts";
import { Refusal } from "../errors.ts";
import type { Core } from "../flow-runs/core.ts";
import type { Commit } from "../store/flow-run.ts";

const LONGEST_PAUSE_MS = 5000;

/** Work that is done must not be lost to a full disk or a database restart, so this tries until it can. */
export async function persistently<Result>(
  { logger }: Core,
  closing: AbortSignal,
  work: () => Promise<Result>,
): Promise<Result> {
  for (let pause = 50; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    try {
      return await work();
    } catch (error) {
      if (error instanceof Refusal || closing.aborted) throw error;
      logger.error({ err: error }, "Could not store a run's progress; trying again");
      await setTimeout(pause, undefined, { signal: closing });
    }
  }
}

export type Report = (flowRunId: number, input: RunInput, actor?: Actor) => Promise<Commit>;

export function reporter(core: Core, closing: AbortSignal): Report {
  return (id, input, actor = system) =>
    persistently(core, closing, () => core.flowRuns.dispatch(id, input, actor));
}
