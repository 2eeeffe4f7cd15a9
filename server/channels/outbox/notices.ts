import { type Action, actionNames, fieldsOf } from "../../engine/actions.ts";
import type { ActionInput, HistoryEvent } from "../../engine/events.ts";
import type { Status } from "../../engine/state.ts";
import type { Cause } from "../../engine/waits.ts";
import type { Commit, FlowRun } from "../../store/flow-run.ts";

type WaitOpened = { wait_id: number; cause: Cause; step: string; question: string; options: string[] | null };

type News =
  | ({ type: "wait" | "reminder" } & WaitOpened)
  | { type: "proposal"; wait_id: number; run_id: number; text: string; action: string }
  /** The card's text is different now, as when a budget's figures have moved. */
  | { type: "reworded"; wait_id: number }
  /** `action` is null where the wait went away by itself. `run_id` is the proposal's, if one was taken. */
  | { type: "settled"; wait_id: number; by: string; action: Action | null; run_id: number | null }
  | { type: "ended"; status: Status };

/** Something that happened to a flow run, as it stood at the commit. */
export type Notice = News & {
  at: number;
  flow_run_id: number;
  flow: string;
  project_id: number;
  parent_id: number | null;
  /** It is not sent before this time. */
  quiet_until?: number;
};

const settling = new Set<string>(actionNames.filter((name) => name !== "propose"));
const settles = (event: HistoryEvent): event is HistoryEvent & ActionInput => settling.has(event.type);

/** Only the action's own fields, and not what else its event records, such as the request's key. */
function actionIn(event: HistoryEvent & ActionInput): Action {
  const own = fieldsOf(event.type).map(([name]) => name);
  const fields = Object.entries(event).filter(([name]) => own.includes(name));
  return { action: event.type, ...Object.fromEntries(fields) } as Action;
}

function newsOf({ state: { settled, wait } }: FlowRun, event: HistoryEvent): News | undefined {
  if (event.type === "wait") {
    const { type, wait_id, cause, step, question, options } = event;
    return { type, wait_id, cause, step, question, options };
  }
  // The team has not heard of the card that is open.
  if (event.type === "shared" && wait) {
    const { id: wait_id, cause, step, question, options } = wait;
    return { type: "wait", wait_id, cause, step, question, options };
  }
  if (event.type === "proposal") {
    const { type, wait_id, run_id, proposal: text, action } = event;
    return { type, wait_id, run_id, text, action };
  }
  if (event.type === "budget_changed" && event.card && wait) return { type: "reworded", wait_id: wait.id };
  if (event.type === "ended") return { type: "ended", status: event.status };
  // A stop need not name the wait that it closes, and a withdrawn request names none.
  const closed = settled?.seq === event.seq ? settled.wait : undefined;
  const acted = settles(event) ? event : undefined;
  const wait_id = acted?.wait_id ?? closed;
  if (wait_id === undefined) return undefined;
  const action = acted ? actionIn(acted) : null;
  return { type: "settled", wait_id, by: event.actor, action, run_id: acted?.run_id ?? null };
}

export function noticesIn(commits: Commit[]): Notice[] {
  const notices: Notice[] = [];
  for (const { flowRun, events } of commits) {
    for (const event of events) {
      const news = newsOf(flowRun, event);
      if (!news) continue;
      const { id: flow_run_id, name: flow, projectId: project_id, parentId: parent_id } = flowRun;
      const quiet_until = event.type === "wait" ? flowRun.state.wait?.quietUntil : undefined;
      notices.push({ ...news, at: event.at, flow_run_id, flow, project_id, parent_id, quiet_until });
    }
  }
  return notices;
}
