import type { ZodType } from "zod";
import { parseInput } from "../../api/parse-input.ts";
import { actionSchemas } from "../../engine/action-schemas.ts";
import type { ActionName } from "../../engine/actions.ts";
import { type Action, actions, describeAction } from "../../engine/actions.ts";
import { checkAction, whatHappened } from "../../engine/check-action.ts";
import { type Actor, asInput } from "../../engine/events.ts";
import { hasEnded, type Progress, type Wait } from "../../engine/state.ts";
import { Refusal } from "../../errors.ts";
import { act, type Deed } from "../../flow-runs/act.ts";
import type { Core } from "../../store/core.ts";
import type { FlowRunHead } from "../../store/flow-run.ts";
import { inline, quoted, telltale } from "./quoting.ts";

/** A checked action, bound to the wait or the proposal that it was described for. */
export type Plan = { type: "act"; id: number; deed: Deed; action: ActionName; will: string; did: string };

type Named = { id: number; name: string };

export const nameOf = ({ name, id }: Named) => `${name} #${id}`;

const inWords = (action: Action) => describeAction(action, (answer) => quoted(answer, 280));

export function describeDone(action: Action): string {
  return inWords(action).replace(/^\w+/, actions[action.action].past);
}

function plan(head: FlowRunHead, action: Action, deed: Deed): Plan {
  const { wait } = head.state;
  const request = wait?.detail?.type === "permission" ? wait.detail.request : undefined;
  const scope =
    request && action.action === "allow" && action.for_flow_run
      ? `, and ${inline(request.scope_label, 80)}`
      : "";
  const about =
    action.action === "allow" || action.action === "deny"
      ? ` (${quoted(request?.command ?? wait?.question ?? "", 400)}${scope})`
      : "";
  const where =
    action.action === "stop" ? nameOf(head) : `for ${nameOf(head)} at ${inline(head.state.step, 40)}`;
  const args = telltale(head.state, 160);
  const source = deed.type === "take" ? ", as proposed" : "";
  const [will, did] = [inWords(action), describeDone(action)].map((words) => `${words} ${where}`);
  return {
    type: "act",
    id: head.id,
    deed,
    action: action.action,
    will: `${will}${args && `, with ${args}`}${about}${source}`,
    did: `${did}${source}`,
  };
}

function openWait(head: FlowRunHead): Wait {
  if (head.state.wait) return head.state.wait;
  throw new Refusal("wait_changed", `${nameOf(head)} is not waiting. ${whatHappened(head.state)}`);
}

/** Phones capitalise, and people add a remark: "Rework: add tests" is the option `rework` with a note. */
function withOption(action: Action, { strict, options }: Wait): Action {
  if (action.action !== "answer" || !strict || !options || options.includes(action.answer)) return action;
  const typed = action.answer;
  for (const option of options.toSorted((one, other) => other.length - one.length)) {
    if (typed.slice(0, option.length).toLowerCase() !== option.toLowerCase()) continue;
    const rest = /^(?:[.!]?$|(?:[:,\n]| [-–—]+ )\s*(.+))/s.exec(typed.slice(option.length));
    if (rest) return { action: "answer", answer: option, note: rest[1] ?? action.note };
  }
  return action;
}

export function planAction(head: FlowRunHead, { action: name, ...fields }: { action: string }): Plan {
  const schema: ZodType<object> = actionSchemas[name as ActionName];
  const given = { ...parseInput(schema, fields), action: name } as Action;
  if (name === "stop" && !head.state.wait && !hasEnded(head.state))
    return plan(head, given, { type: "stop" });
  const wait = openWait(head);
  const action = withOption(given, wait);
  checkAction(head.flow, wait, action);
  return plan(head, action, asInput(action, { wait_id: wait.id }));
}

/** `seen` is the proposal that a button showed. */
export function planTake(head: FlowRunHead, seen?: number): Plan {
  const { proposal, proposer, actions } = openWait(head);
  if (!proposal) {
    const advice = proposer
      ? " One is on its way."
      : actions.includes("propose")
        ? ` Ask for one: propose ${head.id}`
        : "";
    throw new Refusal("proposal_changed", `${nameOf(head)} has no proposal.${advice}`);
  }
  if (seen !== undefined && seen !== proposal.run_id)
    throw new Refusal("proposal_changed", `Another proposal has replaced that one. See it: show ${head.id}`);
  return plan(head, proposal.action, { type: "take", run_id: proposal.run_id });
}

export function standing({ status, wait, step }: Progress): string {
  if (hasEnded({ status })) return `has ended as ${status}`;
  return `${wait ? "waits" : "is running"} at ${inline(wait?.step ?? step, 40)}`;
}

/** Gives what changed. */
export async function carryOut(core: Core, { id, deed, action, did }: Plan, actor: Actor): Promise<string> {
  const { state } = await act(core, id, deed, actor);
  return action === "stop" || action === "propose"
    ? did
    : `${did}; it ${state.wait ? "now " : ""}${standing(state)}`;
}
