import { oneLine } from "../text/shorten.ts";
import { type Action, type ActionName, describeAction, mainFieldsOf } from "./actions.ts";
import type { Wait } from "./state.ts";
import { causes, effectOf, labelOf } from "./waits.ts";

/** A proposal as the API gives it: its action's own fields, and null for some that the action lacks. */
type Proposed = { run_id: number; text: string; action: ActionName };

type Offer = Pick<Wait, "cause" | "actions" | "options" | "strict"> & { proposal: Proposed | null };

export type PrimaryButton = {
  label: string;
  /** What it will do, as a sentence without its full stop. */
  effect: string;
  name: ActionName;
  /** What one press sends. Without it, the button opens the action's form. */
  action?: Action;
  /** The run whose proposal it takes. */
  proposal?: number;
  /** The option that it stands for. */
  option?: string;
};

/** A longer text is cut short on a button. */
export const QUOTED_LENGTH = 48;

export const actionIn = ({ run_id, text, ...fields }: Proposed) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null)) as Action;

export const inBrief = (action: Action) =>
  describeAction(action, (text) => `“${oneLine(text, QUOTED_LENGTH)}”`);

const answering = (option: string) =>
  `Sends the answer “${oneLine(option, QUOTED_LENGTH)}”, and the flow run continues`;

function take(wait: Offer, proposal: Proposed): PrimaryButton {
  const action = actionIn(proposal);
  const taking = { name: action.action, action, proposal: proposal.run_id };
  if (action.action === "answer" && wait.options?.includes(action.answer)) {
    const { answer: option, note } = action;
    const label = `Take: ${option}${note ? `, with the remark “${oneLine(note, QUOTED_LENGTH)}”` : ""}`;
    return { ...taking, label, effect: answering(option), option };
  }
  const effect = action.action === "answer" ? "Sends the proposed answer" : effectOf(action.action, wait);
  return { ...taking, label: `Take: ${inBrief(action)}`, effect };
}

/**
 * A card's one primary button: the proposal, else the first of the only answers, else the cause's usual action.
 * Null where the wait can only be stopped.
 */
export function primaryButtonOf(wait: Offer): PrimaryButton | null {
  if (wait.proposal) return take(wait, wait.proposal);
  const option = wait.strict && wait.actions.includes("answer") ? wait.options?.[0] : undefined;
  if (option !== undefined) {
    const action = { action: "answer", answer: option } as const;
    return { name: "answer", label: option, effect: answering(option), action, option };
  }
  const usual = causes[wait.cause].primary;
  const name = wait.actions.find((each) => each === usual) ?? wait.actions.find((each) => each !== "stop");
  if (!name) return null;
  const button = { name, label: labelOf(name, wait), effect: effectOf(name, wait) };
  if (name === "more_runs")
    return { ...button, label: "Allow 1 more run", action: { action: name, runs: 1 } };
  return mainFieldsOf(name).length > 0 ? button : { ...button, action: { action: name } as Action };
}
