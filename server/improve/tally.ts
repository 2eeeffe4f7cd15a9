import type { HistoryEvent } from "../engine/events.ts";
import type { Cause } from "../engine/waits.ts";
import { SET_UP } from "./signals.ts";

/** What one step did in one flow run. */
export type StepTally = { failed: boolean; waited: boolean; retried: boolean };

type WaitTally = {
  step: string;
  cause: Cause;
  /** The flow's own `ask`. */
  planned: boolean;
  /** How long it took a person to settle it. Null if none did. */
  ms: number | null;
  proposal: "taken" | "passed_over" | null;
};

export type Tally = { steps: Map<string, StepTally>; waits: WaitTally[] };

type Rules = (step: string) => { retries: number; asks: boolean };

/** Adds what a history says of each step and wait to the tally. */
export function tallyHistory({ steps, waits }: Tally, history: HistoryEvent[], rulesOf: Rules): void {
  const mark = (step: string, what: keyof StepTally) =>
    steps.set(step, { failed: false, waited: false, retried: false, ...steps.get(step), [what]: true });
  let failedTries = 0;
  // A set-up that fails takes the run with it, but says nothing about the step.
  let setUpFailed = false;
  const blamed = (step: string) => (setUpFailed ? SET_UP : step);
  let open: { wait: WaitTally; at: number; proposed: boolean } | undefined;

  for (const [index, event] of history.entries()) {
    if (event.type === "set_up_ended") {
      setUpFailed = event.failed;
    } else if (event.type === "run_ended" && event.role === "step" && event.step) {
      if (event.repairs) mark(event.step, "retried");
      const triesAgain = event.outcome === "failed" && failedTries < rulesOf(event.step).retries;
      if (event.outcome === "failed") mark(blamed(event.step), triesAgain ? "retried" : "failed");
      failedTries = triesAgain ? failedTries + 1 : 0;
    } else if (event.type === "messages_delivered" && event.step) {
      // Also a follow-up's message: the step's work needed a person's correction.
      if (event.written) mark(event.step, "waited");
    } else if (event.type === "wait") {
      const { cause, at } = event;
      const step = blamed(event.step);
      setUpFailed = false;
      const planned = cause === "question" && rulesOf(step).asks;
      // An approval comes before any step.
      if (!planned && cause !== "approval") mark(step, "waited");
      if (cause === "failed" && !isOrchestratorFailure(history[index - 1])) mark(step, "failed");
      if (cause === "interrupted") failedTries = 0;
      open = { wait: { step, cause, planned, ms: null, proposal: null }, at, proposed: false };
      waits.push(open.wait);
    } else if (event.type === "proposal" && open) {
      open.proposed = true;
    } else if (open && "wait_id" in event && event.type !== "propose" && event.type !== "claim") {
      if (event.type === "wait_timed_out") mark(open.wait.step, "failed");
      else if (event.type !== "budget_freed") open.wait.ms = event.at - open.at;
      if (open.proposed) open.wait.proposal = "run_id" in event && event.run_id ? "taken" : "passed_over";
      open = undefined;
    }
  }
}

function isOrchestratorFailure(event: HistoryEvent | undefined): boolean {
  return event?.type === "run_ended" && event.role === "orchestrator";
}
