import { actions, describeAction } from "../../engine/actions.ts";
import { showsWhole } from "../../engine/agreement.ts";
import type { Wait } from "../../engine/state.ts";
import { counted } from "../../text/counted.ts";
import { oneLine } from "../../text/shorten.ts";
import type { Notice } from "../outbox/notices.ts";

/** What `public/sw.js` shows. One with the same `tag` takes the place of an earlier one. */
export type Notification = {
  tag: string;
  title: string;
  body: string;
  path: string;
  /** `news` alerts, `update` changes what is shown, and `settled` withdraws it where the platform lets it. */
  kind: "news" | "update" | "settled";
  take?: { label: string; flow_run_id: number; run_id: number };
};

/** About what an opened notification shows of one line. All four at this length fit a push message's 4 KB. */
const LINE = 160;

type AboutWait = Notice & { wait_id: number };

function about({ flow, flow_run_id, wait_id }: AboutWait) {
  return {
    tag: `wait-${wait_id}`,
    title: `${oneLine(flow, 64)} #${flow_run_id}`,
    path: `/flow-runs/${flow_run_id}`,
  };
}

/** The wait as it stands now. */
export function waitNotification(notice: AboutWait, wait: Wait, mayAct: boolean): Notification {
  const { proposal } = wait;
  const { title, ...rest } = about(notice);
  const command = wait.detail?.type === "permission" && wait.detail.request.command;
  const effect = proposal && describeAction(proposal.action);
  const lines = [
    oneLine(wait.question, LINE),
    command && `$ ${oneLine(command, LINE)}`,
    effect && `Proposal: ${oneLine(effect, LINE)}`,
    proposal && oneLine(proposal.text, LINE),
  ];
  const body = lines.filter(Boolean).join("\n");
  // A stop is asked about first, so it needs the board.
  const takeable =
    effect && mayAct && proposal.action.action !== "stop" && showsWhole(body, wait, proposal.action);
  return {
    ...rest,
    title: `${title} ${notice.type === "reminder" ? "still needs you" : "needs you"}`,
    body,
    kind: notice.type === "proposal" ? "update" : "news",
    take: takeable
      ? { label: `Take: ${oneLine(effect, 40)}`, flow_run_id: notice.flow_run_id, run_id: proposal.run_id }
      : undefined,
  };
}

export function settledNotification(notice: Notice & { type: "settled" }): Notification {
  const { by, action } = notice;
  const body = action
    ? `${oneLine(by, LINE)} ${actions[action.action].done}.`
    : "It no longer needs a person.";
  return { ...about(notice), body, kind: "settled" };
}

export function summaryNotification(waiting: number): Notification {
  const title = `${counted(waiting, "card")} ${waiting === 1 ? "needs" : "need"} you`;
  return {
    tag: "summary",
    title,
    body: "Many came at once. Open the board to see them.",
    path: "/",
    kind: "news",
  };
}

export const testNotification: Notification = {
  tag: "test",
  title: "Notifications work",
  body: "This device will be notified when a flow run needs you.",
  path: "/settings/notifications",
  kind: "news",
};
