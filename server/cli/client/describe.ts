import { placeholderOf } from "../../engine/action-fields.ts";
import { type ActionName, describeAction, mainFieldsOf } from "../../engine/actions.ts";
import { requestText } from "../../engine/agreement.ts";
import { describeRules } from "../../engine/permission.ts";
import { requestIn } from "../../engine/state.ts";
import type { FlowRunSummary, NeedsYou } from "../../flow-runs/views.ts";
import { spellOut } from "../../text/spell-out.ts";
import { brief, indent } from "../output.ts";
import { describePlace } from "./describe-place.ts";

type Proposal = NonNullable<NeedsYou["proposal"]>;

export const nameOf = ({ flow, id }: FlowRunSummary) => `${flow} #${id}`;

export const describeProposal = (proposal: Proposal) =>
  describeAction(proposal as Parameters<typeof describeAction>[0]);

export function describeStatus(flowRun: FlowRunSummary): string {
  const { status, lane, step, run, needs_you } = flowRun;
  if (flowRun.terminal && (status === "running" || status === "waiting")) {
    const { idle, shared } = flowRun.terminal;
    const does = needs_you ? `needs you (${needs_you.cause})` : idle ? "waits for a message" : "is working";
    return `${nameOf(flowRun)} ${does}, and is ${shared ? "shared with the team" : "private"}`;
  }
  if (needs_you) return `${nameOf(flowRun)} needs you at ${step} (${needs_you.cause})`;
  if (run?.paused)
    return `${nameOf(flowRun)} is paused at ${step} until ${new Date(run.paused.until).toLocaleString()}: ${brief(run.paused.reason, 200)}`;
  if (run?.paused_above) return `${nameOf(flowRun)} is paused with its parent`;
  if (run?.waiting) return `${nameOf(flowRun)} is at ${step}. ${brief(run.waiting.reason, 200)}`;
  if (run?.held)
    return `${nameOf(flowRun)} waits at ${step} for another flow run's card about a shared budget or host`;
  if (run?.setting_up) return `${nameOf(flowRun)} is setting up its workspace`;
  if (run?.no_worker) return `${nameOf(flowRun)} is queued at ${step}. ${run.no_worker}`;
  if (flowRun.backlog) return `${nameOf(flowRun)} is in the backlog: ${describePlace(flowRun.backlog)}`;
  if (lane === "queued") return `${nameOf(flowRun)} is queued at ${step}`;
  if (status === "running") return `${nameOf(flowRun)} is running ${step}`;
  return `${nameOf(flowRun)} has ended as ${status}`;
}

function usageOf(action: ActionName, id: number): string {
  const fields = mainFieldsOf(action);
  const operands = fields.filter(([, { operand }]) => operand).map((field) => placeholderOf(...field));
  const options = fields.filter(([, { operand }]) => !operand).map(([name]) => `--${name} N`);
  return ["needs-you", action.replaceAll("_", "-"), id, ...operands, options.join(" | ")].join(" ").trim();
}

/** All that a card shows, uncut. */
export function describeWait(wait: NeedsYou): string {
  const { question, detail, options, strict, proposal, proposal_error } = wait;
  const shown = detail?.type === "output" ? detail.text : requestText(wait);
  const request = requestIn(detail);
  return [
    question,
    shown && indent(shown),
    request?.reason && `The agent says: ${request.reason}`,
    request?.rules && `With --always, an admin allows ${spellOut(describeRules(request.rules))}.`,
    options && `${strict ? "Options" : "Suggestions"}: ${options.join(", ")}`,
    proposal && `Proposal (run ${proposal.run_id}): ${describeProposal(proposal)}\n${indent(proposal.text)}`,
    proposal_error && `No proposal: ${proposal_error}`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** A card as text, with the commands that act on it and on no later one. */
export function cardText(id: number, wait: NeedsYou): string {
  const { wait_id, proposal, actions } = wait;
  return [
    describeWait(wait),
    `Wait ${wait_id} takes:`,
    proposal && `  needs-you take ${id} --run-id ${proposal.run_id}`,
    ...actions.map((action) => `  ${usageOf(action, id)} --wait-id ${wait_id}`),
  ]
    .filter(Boolean)
    .join("\n");
}
