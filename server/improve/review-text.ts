import { createTwoFilesPatch } from "diff";
import { describeBudget } from "../engine/usage.ts";
import { findStep } from "../flows/find-step.ts";
import { gateCommands } from "../flows/gates.ts";
import { asText } from "../text/as-text.ts";
import { counted } from "../text/counted.ts";
import { flowChanges } from "./flow-changes.ts";
import type { Passed } from "./gates/gates.ts";
import { gather, summarise } from "./replay/summary.ts";
import { percent, signals } from "./signals.ts";
import type { TrialOffer, TrialOutcome } from "./trial.ts";

/** An agent's words stay words: no markup, link, mention or hidden character. */
function plain(text: string): string {
  return visible(text.replace(/\s+/g, " "))
    .replace(/[\\`*_[\]<>|~&$]/g, "\\$&")
    .replace(/[@#]|:(?=\/\/)|(?<=www)\./g, "$&\u2060");
}

function visible(text: string): string {
  return text.replace(/(?![\t\n])[\p{Cc}\p{Cf}]/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`);
}

function fenced(language: string, text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${visible(text).trimEnd()}\n${fence}`;
}

const list = (items: string[]) => items.map((item) => `- ${item}`).join("\n");
const flowRunsNamed = (ids: number[]) => `flow run${ids.length > 1 ? "s" : ""} ${ids.join(", ")}`;

function commandSection({ original, edited }: Passed): string[] {
  const changes = flowChanges(original, edited);
  const commands = edited.steps.flatMap((step) => {
    const old = findStep(original, step.id);
    const fields = changes.filter((change) => change.step === step.id).map(({ field }) => field);
    const gates = gateCommands(step)
      .filter((command) => !gateCommands(old).includes(command))
      .flatMap((command) => [`**New gate command** in \`${step.id}\`:`, fenced("sh", command)]);
    if (step.kind !== "run" || !["run", "env", "stdin"].some((field) => fields.includes(field))) return gates;
    const inputs = (["env", "stdin"] as const)
      .filter((field) => fields.includes(field))
      .map((field) => `# ${field}: ${asText(step[field] ?? "none")}\n`);
    const what = old?.kind === "run" ? "Changed" : "New";
    return [`**${what} command** in \`${step.id}\`:`, fenced("sh", inputs.join("") + step.run), ...gates];
  });
  return commands;
}

function promptLine({ original, edited }: Passed, trial: TrialOutcome[]): string {
  const steps = flowChanges(original, edited).flatMap(({ step, field }) =>
    field === "prompt" ? `\`${step}\`` : [],
  );
  const state = trial.length > 0 ? "tested only by the live trial below" : "untested";
  return `**Prompt edits are ${state}** (${steps.join(", ")}): replay tests structure only.`;
}

function hypothesisSection({ evidence, proposal: { hypothesis, target } }: Passed): string[] {
  const { before, after, metric, expected, falsified_if } = hypothesis;
  const now = evidence.ranking.find(({ step }) => step === target)?.shares[metric] ?? 0;
  return [
    "## Hypothesis",
    list([
      `Before: ${plain(before)}`,
      `After: ${plain(after)}`,
      `Metric: ${metric} of \`${target}\` (${signals[metric].measure}), now ${percent(now)}`,
      `Expected: ${percent(expected)} or less`,
      `Falsified if: ${percent(falsified_if)} or more`,
    ]),
  ];
}

function replaySection({ replays }: Passed): string[] {
  const findings = gather(replays, ({ differences, caveats }) => [...differences, ...caveats]);
  return [
    "## Replay",
    `${summarise(replays)} The edit makes none that ended well fail or wait more, as far as the record goes.`,
    list(findings.map(({ message, ids }) => `${plain(message)} (${flowRunsNamed(ids)})`)),
  ];
}

function trialSection(trial: TrialOutcome[]): string[] {
  const outline = ({ status, waits }: TrialOutcome["was"]) => `${status} after ${counted(waits, "wait")}`;
  const lines = trial.map(
    ({ of, id, was, now }) => `Flow run ${of} was ${outline(was)}. Its trial, ${id}, was ${outline(now)}.`,
  );
  return lines.length > 0 ? ["## Live trial", list(lines)] : [];
}

function diffSection({ evidence: { path, source }, edit }: Passed): string[] {
  const patch = createTwoFilesPatch(path, path, source, edit.source, "", "", { stripTrailingCr: true });
  return ["## Diff", fenced("diff", patch.slice(patch.indexOf("\n@@") + 1).replaceAll("\r\n", "\n"))];
}

function sections(passed: Passed, trial: TrialOutcome[], offer: string[]): string {
  const { evidence, proposal } = passed;
  const copied = `\`${evidence.flow}\` is a ${evidence.copied_from} flow. This adds a copy to the project, which then shadows it.`;
  const commands = commandSection(passed);
  return [
    ...commands,
    `Diagnosis: ${plain(proposal.diagnosis)}`,
    commands.length === 0 && "No command is new or changed.",
    promptLine(passed, trial),
    ...diffSection(passed),
    evidence.copied_from && copied,
    ...offer,
    "## Evidence",
    list(proposal.evidence.map(({ flow_run, observation }) => `Flow run ${flow_run}: ${plain(observation)}`)),
    ...replaySection(passed),
    ...trialSection(trial),
    ...hypothesisSection(passed),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** The publish card's text, in Markdown. What is riskiest comes first, since a card folds the rest. */
export function cardText(passed: Passed, trial: TrialOutcome[], { ids, budget }: TrialOffer): string {
  const offer = `A live trial runs the inputs of ${flowRunsNamed(ids)} for real, for up to ${describeBudget(budget)}, and pushes nothing. To try others, give their ids as the remark.`;
  return sections(passed, trial, [offer]);
}

export function pullRequestText(passed: Passed, trial: TrialOutcome[]): { title: string; body: string } {
  const { evidence, proposal } = passed;
  return {
    title: `Improve the ${proposal.target} step of ${evidence.flow}`,
    body: sections(passed, trial, []),
  };
}
