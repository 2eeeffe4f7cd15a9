import type { ZodType } from "zod";
import { actionSchemas } from "../../engine/action-schemas.ts";
import type { ActionName } from "../../engine/actions.ts";
import { type Action, describeAction, describeDone as inPastTense } from "../../engine/actions.ts";
import { requestText } from "../../engine/agreement.ts";
import { checkAction } from "../../engine/check-action.ts";
import { type Actor, asAction, asInput } from "../../engine/events.ts";
import { describeRules } from "../../engine/permission.ts";
import { hasEnded, type Progress, requestIn, type Wait } from "../../engine/state.ts";
import { whatHappened } from "../../engine/what-happened.ts";
import { Refusal } from "../../errors.ts";
import { type ActionRequest, act } from "../../flow-runs/act.ts";
import { parseInput } from "../../parse-input.ts";
import type { Core } from "../../store/core.ts";
import type { FlowRunHead } from "../../store/flow-run.ts";
import { cardArgumentsText, inline, quoted } from "./quoting.ts";

/** A checked action, bound to the wait or the proposal that it was described for. */
export type PreparedAction = {
  type: "act";
  id: number;
  input: ActionRequest;
  action: ActionName;
  will: string;
  did: string;
};

type Named = { id: number; name: string };

export const nameOf = ({ name, id }: Named) => `${name} #${id}`;

/** More than any service's message holds. */
const LONGEST_QUOTE = 4000;

/** The whole group reads it, and the lines that an edit removes may hold secrets. */
export const groupRequestText = (wait: Wait) => requestText(wait, { hideRemoved: true });

export const describeDone = (action: Action) => inPastTense(action, (answer) => quoted(answer, 280));

function describe(head: FlowRunHead, action: Action, input: ActionRequest): PreparedAction {
  const { wait } = head.state;
  const request = requestIn(wait?.detail);
  const scope =
    request && action.action === "allow" && (action.always || action.for_flow_run)
      ? `, and ${action.always ? inline(describeRules(request.rules ?? []), 400) : inline(request.scope_label, 80)}`
      : "";
  const asked = wait && [request?.command === undefined && wait.question, groupRequestText(wait)];
  const room = action.action === "allow" ? LONGEST_QUOTE : 400;
  const about =
    asked && (action.action === "allow" || action.action === "deny")
      ? ` (${quoted(asked.filter(Boolean).join("\n"), room)}${scope})`
      : "";
  const where =
    action.action === "stop" ? nameOf(head) : `for ${nameOf(head)} at ${inline(head.state.step, 40)}`;
  const args = cardArgumentsText(head.state, 160);
  const source = input.type === "take" ? ", as proposed" : "";
  const [will, did] = [
    describeAction(action, (answer) => quoted(answer, LONGEST_QUOTE)),
    describeDone(action),
  ].map((words) => `${words} ${where}`);
  return {
    type: "act",
    id: head.id,
    input,
    action: action.action,
    will: `${will}${args && `, with ${args}`}${about}${source}`,
    did: `${did}${source}`,
  };
}

function requireWait(head: FlowRunHead): Wait {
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

export function prepareAction(
  head: FlowRunHead,
  { action: name, ...fields }: { action: string },
): PreparedAction {
  const schema: ZodType<object> = actionSchemas[name as ActionName];
  const given = { ...parseInput(schema, fields), action: name } as Action;
  if (name === "stop" && !head.state.wait && !hasEnded(head.state))
    return describe(head, given, { type: "stop" });
  const wait = requireWait(head);
  const action = withOption(given, wait);
  checkAction(head.flow, wait, action);
  return describe(head, action, asInput(action, { wait_id: wait.id }));
}

/** `seen` is the proposal that a button showed. */
export function prepareTake(head: FlowRunHead, seen?: number): PreparedAction {
  const { proposal, proposer, actions } = requireWait(head);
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
  return describe(head, proposal.action, { type: "take", run_id: proposal.run_id });
}

/** The action that would run, with a proposal's resolved. */
export function actionOf({ input }: PreparedAction, { proposal }: Wait): Action | undefined {
  if (input.type === "take") return proposal?.action;
  if (input.type === "claim") return undefined;
  const { wait_id, run_id, ...fields } = input;
  return asAction(fields);
}

export function describeStatus({ status, wait, step }: Progress): string {
  if (hasEnded({ status })) return `has ended as ${status}`;
  if (status === "backlog") return "is in the backlog";
  return `${wait ? "waits" : "is running"} at ${inline(wait?.step ?? step, 40)}`;
}

/** Returns what changed. */
export async function performAction(
  core: Core,
  { id, input, action, did }: PreparedAction,
  actor: Actor,
): Promise<string> {
  const { state } = await act(core, id, input, actor);
  return action === "stop" || action === "propose"
    ? did
    : `${did}; it ${state.wait ? "now " : ""}${describeStatus(state)}`;
}
