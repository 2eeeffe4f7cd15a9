import { Refusal } from "../errors.ts";
import type { Draft } from "./draft.ts";
import type { BudgetChanged, BudgetFreed, Woken } from "./events.ts";
import { type BudgetDetail, type Run, waitingOf } from "./state.ts";
import { whatHappened } from "./what-happened.ts";

type Spent = { question: string; detail: BudgetDetail; shared?: boolean };

const holdFor = ({ key, unpriced }: BudgetDetail) => ({ key, unpriced });

function openBudgetCard(draft: Draft, { question, detail }: Spent): void {
  draft.openWait({ cause: detail.unpriced ? "unpriced" : "budget", question, detail });
}

export function waitForBudget(draft: Draft, run: Run, spent: Spent): void {
  draft.closeWait(null);
  draft.parkRun(spent.shared ? { ...run, held: holdFor(spent.detail) } : run);
  if (!spent.shared) openBudgetCard(draft, spent);
}

/** Dropped if the run has gone on meanwhile. */
export function changeBudgetCard(draft: Draft, input: BudgetChanged): void {
  const { wait, run } = draft.state;
  if (run?.id !== input.run_id || wait?.cause === "paused") return;
  const { question, detail } = input;
  draft.record(input, { step: run.step });
  if (!input.card) {
    draft.closeWait(null);
    draft.state.run = { ...run, held: holdFor(detail) };
  } else if (wait) draft.state.wait = { ...wait, question, detail };
  else openBudgetCard(draft, input);
}

/** Dropped if a person has settled the wait meanwhile. */
export function freeBudget(draft: Draft, input: BudgetFreed): void {
  const { wait, run } = draft.state;
  if (!run || (input.run_id ? run.id !== input.run_id : wait?.id !== input.wait_id)) return;
  draft.record(input, { step: run.step, cause: wait?.cause });
  draft.closeWait(null);
  draft.resumeRun(run);
}

/** After a person has acted on a budget's card. Those that share a budget go on together, once it has room. */
export function goOnUnlessHeld(draft: Draft): void {
  const { run } = draft.state;
  if (run && !run.held) draft.resumeRun(run);
}

/** Dropped if the run has gone on meanwhile. One that is paused looks again when it is resumed. */
export function wake(draft: Draft, input: Woken): void {
  const { run } = draft.state;
  if (run?.id !== input.run_id || !waitingOf(draft.state)) return;
  draft.record(input, { step: run.step });
  draft.resumeRun(run);
}

export function tryNow(draft: Draft, input: { type: "try_now" }): void {
  const { run } = draft.state;
  if (!run || !(run.paused || waitingOf(draft.state)))
    throw new Refusal("action_not_available", `No run is paused by a limit. ${whatHappened(draft.state)}`);
  draft.record(input, { step: run.step });
  if (run.paused) draft.effects.push({ type: "cancel", runId: run.id });
  draft.resumeRun(run);
}
