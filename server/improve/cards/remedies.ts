import type { Rule } from "../../engine/permission.ts";
import { describeBudget } from "../../engine/usage.ts";
import type { Cause } from "../../engine/waits.ts";
import type { PastCard } from "../../flow-runs/past-cards.ts";
import { asksToMerge } from "../../flows/find-step.ts";
import type { Flow } from "../../flows/flow.ts";
import type { Step } from "../../flows/step-kinds.ts";
import { ledgerKeys } from "../../store/ledger.ts";
import { oneLine } from "../../text/shorten.ts";
import { quote } from "../../text/wording.ts";

/** Cards with one cause at one step. `ran` is the flow that the newest ran on, and `now` is its file today. */
export type Alike = {
  cards: [PastCard, ...PastCard[]];
  ran: { flow: Flow; step: Step | undefined };
  now: { flow: Flow; step: Step };
};

/** `what` says what people always did. `edit` is the line to put in the flow's file, and `rules` are for the project. */
export type Remedy = { what: string; fix: string; edit?: string; rules?: Rule[] };

const always = ({ cards }: Alike, action: string) => cards.every(({ closing }) => closing?.type === action);

/** The largest sum that any one flow run came to. */
function mostInOne({ cards }: Alike, amountOf: (card: PastCard) => number): number {
  const byFlowRun = [...Map.groupBy(cards, ({ flowRunId }) => flowRunId).values()];
  return Math.max(...byFlowRun.map((own) => own.reduce((sum, card) => sum + amountOf(card), 0)));
}

function sameAnswer({ cards }: Alike): string | undefined {
  const answers = new Set(
    cards.map(({ closing }) =>
      closing?.type === "answer" && !closing.note ? closing.answer.trim() : undefined,
    ),
  );
  return answers.size === 1 ? [...answers][0] : undefined;
}

/** For each cause, the edit that would have spared people these cards. There is none if the file has it by now. */
export const remedies: Partial<Record<Cause, (alike: Alike) => Remedy | undefined>> = {
  question(alike) {
    const { step } = alike.now;
    const answer = sameAnswer(alike);
    // Agreeing to a merge is the one card that is meant to stay.
    if (!answer || asksToMerge(step)) return undefined;
    const question = oneLine(alike.cards[0].wait.question, 200);
    if (step.kind === "ask")
      return {
        what: `${step.id} was always answered ${quote(answer)}`,
        fix: `Replace the step ${step.id} with that answer, or give it an “if” so that it asks only in doubtful cases.`,
      };
    if (step.kind !== "prompt" || step.prompt.includes(oneLine(answer, 500))) return undefined;
    return {
      what: `${step.id} asked ${quote(question)}, and was always answered ${quote(answer)}`,
      fix: `Add the answer to the prompt of ${step.id}.`,
      edit: `${question} ${oneLine(answer, 500)}`,
    };
  },

  run_limit(alike) {
    const { step } = alike.now;
    const more = mostInOne(alike, ({ closing }) => (closing?.type === "more_runs" ? closing.runs : 0));
    const enough = (alike.ran.step ?? step).max_runs + more;
    if (!always(alike, "more_runs") || step.max_runs >= enough) return undefined;
    return {
      what: `${step.id} reached its run limit, and always got more runs`,
      fix: `Raise the limit of ${step.id}.`,
      edit: `max_runs: ${enough}`,
    };
  },

  failed(alike) {
    const { step } = alike.now;
    const enough = (alike.ran.step ?? step).retries + mostInOne(alike, () => 1);
    if (!always(alike, "retry") || step.retries >= enough) return undefined;
    return {
      what: `${step.id} failed, and was always just tried again`,
      fix: `If running it again is what helps, let ${step.id} retry by itself.`,
      edit: `retries: ${enough}`,
    };
  },

  interrupted(alike) {
    const { step } = alike.now;
    if (!always(alike, "retry") || step.kind !== "run" || step.repeatable) return undefined;
    return {
      what: `${step.id} was interrupted, and always run again`,
      fix: `If ${step.id} is safe to run twice, say so in the step.`,
      edit: "repeatable: true",
    };
  },

  permission(alike) {
    const { step } = alike.now;
    const areEdits = alike.cards.every(({ request }) => request?.diffs);
    if (!always(alike, "allow") || !areEdits || step.kind !== "prompt" || step.permissions !== "ask")
      return undefined;
    return {
      what: `${step.id} asked to edit files, and was always allowed`,
      fix: `Let ${step.id} edit files without asking.`,
      edit: "permissions: edits",
    };
  },

  budget(alike) {
    const { budget } = alike.now.flow;
    const isOwn = alike.cards.every(
      ({ closing, flowRunId }) =>
        closing?.type === "more_budget" && closing.budget === ledgerKeys.flowRun(flowRunId),
    );
    if (!isOwn || !budget) return undefined;
    const parts = (["usd", "tokens", "minutes"] as const).flatMap((part) => {
      const more = mostInOne(alike, ({ closing }) => (closing?.type === "more_budget" && closing[part]) || 0);
      const enough = Number(((alike.ran.flow.budget?.[part] ?? 0) + more).toFixed(2));
      return budget[part] === undefined ? [] : [[part, Math.max(enough, budget[part])] as const];
    });
    if (parts.every(([part, enough]) => enough === budget[part])) return undefined;
    return {
      what: `The budget of ${describeBudget(budget)} ran out, and was always raised`,
      fix: "Raise the flow’s budget.",
      edit: `budget: { ${parts.map(([part, enough]) => `${part}: ${enough}`).join(", ")} }`,
    };
  },
};
