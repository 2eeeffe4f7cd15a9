import { describeAction } from "../../engine/actions.ts";
import type { WaitDetail } from "../../engine/state.ts";
import type { FlowRunSummary, NeedsYou } from "../../flow-runs/views.ts";
import { brief, indent } from "../terminal.ts";

type Proposal = NonNullable<NeedsYou["proposal"]>;

export const nameOf = ({ flow, id }: FlowRunSummary) => `${flow} #${id}`;

export const describeProposal = (proposal: Proposal) =>
  describeAction(proposal as Parameters<typeof describeAction>[0]);

export function describeStatus(flowRun: FlowRunSummary): string {
  const { status, lane, step, run, needs_you } = flowRun;
  if (needs_you) return `${nameOf(flowRun)} needs you at ${step} (${needs_you.cause})`;
  if (run?.paused)
    return `${nameOf(flowRun)} is paused at ${step} until ${new Date(run.paused.until).toLocaleString()}: ${brief(run.paused.reason, 200)}`;
  if (lane === "queued") return `${nameOf(flowRun)} is queued at ${step}`;
  if (status === "running") return `${nameOf(flowRun)} is running ${step}`;
  return `${nameOf(flowRun)} has ended as ${status}`;
}

const operands: Record<string, string> = {
  answer: " TEXT",
  more_runs: " RUNS",
  go_to: " STEP",
  more_budget: " --usd N | --tokens N | --minutes N",
};

/** A card as text, with the commands that act on it. */
export function cardText(id: number, wait: NeedsYou): string {
  const { question, detail, options, strict, proposal, proposal_error, actions } = wait;
  const shown = detail && describeDetail(detail);
  return [
    question,
    shown && indent(shown),
    options && `${strict ? "Options" : "Suggestions"}: ${options.join(", ")}`,
    proposal && `Proposal (run ${proposal.run_id}): ${describeProposal(proposal)}\n${indent(proposal.text)}`,
    proposal_error && `No proposal: ${proposal_error}`,
    `Wait ${wait.wait_id} takes:`,
    proposal && `  needs-you take ${id} --run-id ${proposal.run_id}`,
    ...actions.map((action) => `  needs-you ${action.replace("_", "-")} ${id}${operands[action] ?? ""}`),
  ]
    .filter(Boolean)
    .join("\n");
}

function describeDetail(detail: WaitDetail): string {
  const change = (path: string, before: string | null | undefined, after: string) =>
    `${before ? `${path} now has:\n${indent(before)}\n` : ""}${path} would have:\n${indent(after)}`;
  switch (detail.type) {
    case "output":
      return detail.text;
    case "permission": {
      const { command, input, diffs = [] } = detail.request;
      const changes = diffs.map(({ path, old_text, new_text }) => change(path, old_text, new_text));
      return [command, input, ...changes].filter(Boolean).join("\n");
    }
    case "start":
      return `${detail.flow} (${detail.scope}) with ${JSON.stringify(detail.args, null, 2)}`;
    case "save":
      return change(`${detail.name}.yaml (${detail.scope})`, detail.replaces, detail.source);
    case "budget":
      return "";
  }
}
