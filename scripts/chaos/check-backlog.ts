import type { HistoryEvent } from "../../server/engine/events.ts";
import type { FlowRunHead } from "../../server/store/flow-run.ts";
import type { People } from "./people.ts";

/** No flow run leaves the backlog twice, while it is held, or before its prerequisites are ready. */
export function checkBacklog(people: People, heads: FlowRunHead[], histories: Map<number, HistoryEvent[]>) {
  const violations: string[] = [];
  const seen = { "flow runs that began after others": 0, "cards for a lost prerequisite": 0 };
  for (const { id, state } of heads) {
    const history = histories.get(id) ?? [];
    const [first] = history;
    if (first?.type !== "started" || !first.backlog) continue;
    const found = (text: string) => violations.push(`flow run ${id}: ${text}`);
    const [admitted, again] = history.filter(({ type }) => type === "admitted");
    const before = history.filter(({ seq }) => seq < (admitted?.seq ?? Infinity));
    const wasReleased = before.some(({ type }) => type === "released");
    if (again) found("it left the backlog twice");
    if (before.some((event) => "run_id" in event && event.run_id)) found("it ran while in the backlog");
    if (first.backlog.held && admitted && !wasReleased) found("it began while it was held");
    if (people.released.has(id) && !wasReleased) found("its acknowledged release is lost");
    seen["cards for a lost prerequisite"] += before.filter(({ type }) => type === "wait").length;
    if (!admitted || !state.after?.length) continue;
    seen["flow runs that began after others"]++;
    const isReady = (event: HistoryEvent) =>
      event.at <= admitted.at &&
      (event.type === "ready" || (event.type === "ended" && event.status === "done"));
    for (const afterId of state.after)
      if (!histories.get(afterId)?.some(isReady)) found(`it began before ${afterId} was ready`);
  }
  return { violations, seen };
}
