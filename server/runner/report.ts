import { type Actor, type MessageInput, type RunInput, system } from "../engine/events.ts";
import type { Core } from "../store/core.ts";
import type { Commit } from "../store/flow-run.ts";
import { persistently } from "./outages.ts";

export type Report = (flowRunId: number, input: RunInput | MessageInput, actor?: Actor) => Promise<Commit>;

export function reporter(core: Core, closing: AbortSignal): Report {
  return (id, input, actor = system) =>
    persistently(core, closing, () => core.flowRuns.dispatch(id, input, actor));
}
