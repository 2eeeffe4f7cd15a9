import { type Action, actionNames, actions, describeAction, mainFieldsOf } from "../../engine/actions.ts";
import { expectWait } from "../../engine/check-action.ts";
import type { Wait } from "../../engine/state.ts";
import { Refusal } from "../../errors.ts";
import type { Core } from "../../store/core.ts";
import { requireVisible, type Viewer } from "../../store/visibility.ts";
import { shorten } from "../../text/shorten.ts";
import { type PreparedAction, prepareAction, prepareTake } from "./prepare-action.ts";
import { inline, quoted } from "./quoting.ts";
import type { Button } from "./service.ts";

/** Slack's limit on a button's text. */
const LABEL = 75;
const OPTIONS = 8;

/** The actions that need nothing typed, with their fields' usual values. */
const oneTap = actionNames.flatMap((action) => {
  const values = mainFieldsOf(action).map(([name, { usual }]) => [name, usual]);
  if (values.some(([, usual]) => usual === undefined)) return [];
  return { action, ...Object.fromEntries(values) } as Action;
});

/** A value is `FLOW_RUN:WAIT:WHAT[:NUMBER]`, well within Telegram's 64 bytes. */
export function buttonsOf(flowRunId: number, { id, proposal, options, actions: taken }: Wait) {
  const value = (...what: (string | number)[]) => [flowRunId, id, ...what].join(":");
  const buttons: (Button & { action: Action })[] = [];
  if (proposal) {
    const label = `Take: ${describeAction(proposal.action, (answer) => quoted(answer, 50))}`;
    buttons.push({
      label: shorten(label, LABEL),
      value: value("take", proposal.run_id),
      style: "primary",
      action: proposal.action,
    });
  }
  for (const [index, option] of (options ?? []).slice(0, OPTIONS).entries()) {
    buttons.push({
      label: `Answer: ${inline(option, LABEL - 8)}`,
      value: value("option", index),
      action: { action: "answer", answer: option },
    });
  }
  for (const action of oneTap.filter(({ action }) => taken.includes(action))) {
    const { action: name } = action;
    // Values are worth naming, as in "1 more run".
    const label =
      mainFieldsOf(name).length > 0 ? describeAction(action).replace(/^\w+ /, "") : actions[name].label;
    const look = name === "stop" ? ({ label: `${label}…`, style: "danger" } as const) : { label };
    buttons.push({ ...look, value: value(name), action });
  }
  return buttons;
}

export async function prepareTap(core: Core, viewer: Viewer, value: string): Promise<PreparedAction> {
  const [, flowRunId, waitId, what, number] =
    /^(\d{1,9}):(\d{1,10}):(\w+)(?::(\d{1,10}))?$/.exec(value) ?? [];
  const unknown = new Refusal("invalid", "That is not a button of Needs You.");
  if (!flowRunId) throw unknown;
  await requireVisible(core, viewer, Number(flowRunId));
  const head = await core.flowRuns.head(Number(flowRunId));
  const wait = expectWait(head.state, Number(waitId));
  if (what === "take") return prepareTake(head, Number(number));
  const answer = what === "option" ? wait.options?.[Number(number)] : undefined;
  const action =
    answer === undefined ? oneTap.find(({ action }) => action === what) : { action: "answer", answer };
  if (!action) throw unknown;
  return prepareAction(head, action);
}
