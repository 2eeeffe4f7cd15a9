import { findStep } from "../../flows/find-step.ts";
import type { Flow } from "../../flows/flow.ts";
import { quote, suggest } from "../../text/wording.ts";
import type { Evidence } from "../evidence.ts";
import { flowChanges } from "../flow-changes.ts";
import { applyProposal, type Proposal } from "../proposal.ts";

/** What is wrong with a proposal on its own, before any file is edited. */
export function proposalProblems(evidence: Evidence, flow: Flow, proposal: Proposal): string[] {
  const problems = [...nameProblems(flow, proposal), ...claimProblems(evidence, proposal)];
  if (proposal.prompt_edits.length === 0) problems.push("It needs at least one prompt edit.");
  if (proposal.structure_edits.length + proposal.new_steps.length === 0)
    problems.push("It needs at least one structure edit or new step.");
  return problems.length > 0 ? problems : effectProblems(evidence, flow, proposal);
}

function editsOf({ prompt_edits, structure_edits }: Proposal): { step: string; field: string }[] {
  return [...prompt_edits.map(({ step }) => ({ step, field: "prompt" })), ...structure_edits];
}

function nameProblems(flow: Flow, proposal: Proposal): string[] {
  const ids = flow.steps.map(({ id }) => id);
  const problems: string[] = [];
  const mustExist = (step: string, among: string[]) => {
    if (!among.includes(step)) problems.push(`The flow has no step ${quote(step)}${suggest(step, among)}`);
  };
  const edits = editsOf(proposal);
  for (const step of new Set([proposal.target, ...edits.map((edit) => edit.step)])) mustExist(step, ids);
  for (const { step, after } of proposal.new_steps) {
    mustExist(after, ids);
    if (ids.includes(step)) problems.push(`The new step ${quote(step)} is not new.`);
    ids.push(step);
  }
  for (const { step } of proposal.prompt_edits) {
    const kind = findStep(flow, step)?.kind;
    if (kind && kind !== "prompt") problems.push(`${step} is a ${kind} step, and has no prompt to edit.`);
  }
  for (const { step, field } of proposal.structure_edits) {
    if (field === "prompt") problems.push(`The prompt of ${step} belongs among the prompt edits.`);
  }
  for (const [place, { length }] of Map.groupBy(edits, ({ step, field }) => `${step}.${field}`)) {
    if (length > 1) problems.push(`It edits ${place} more than once.`);
  }
  return problems;
}

function claimProblems(
  { flow_runs, ranking }: Evidence,
  { evidence, hypothesis, target }: Proposal,
): string[] {
  const collected = flow_runs.map(({ id }) => id);
  const problems = evidence
    .filter(({ flow_run }) => !collected.includes(flow_run))
    .map(
      ({ flow_run }) =>
        `It cites flow run ${flow_run}, which was not collected. Collected: ${collected.join(", ")}.`,
    );
  const { metric, expected, falsified_if } = hypothesis;
  const now = ranking.find(({ step }) => step === target)?.shares[metric];
  if (now !== undefined && expected >= now)
    problems.push(
      `The hypothesis expects no gain: ${metric} of ${target} is ${Number(now.toFixed(3))} already.`,
    );
  if (falsified_if <= expected) problems.push("The hypothesis's falsified_if must be above its expected.");
  return problems;
}

function effectProblems(evidence: Evidence, flow: Flow, proposal: Proposal): string[] {
  const { flow: proposed, errors } = applyProposal(evidence, proposal);
  if (!proposed)
    return errors.map(({ message }) => `With these edits the flow would not pass its check: ${message}`);
  const changes = flowChanges(flow, proposed);
  return editsOf(proposal)
    .filter((edit) => !changes.some(({ step, field }) => step === edit.step && field === edit.field))
    .map(({ step, field }) => `Its edit of ${step}.${field} changes nothing.`);
}
