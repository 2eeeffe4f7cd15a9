import { Refusal } from "../errors.ts";
import { findStep, stepOf } from "../flows/find-step.ts";
import type { Flow } from "../flows/flow.ts";
import { failedGates } from "../flows/gates.ts";
import { checkOutput } from "../flows/output-schema.ts";
import type { Step } from "../flows/step-kinds.ts";
import type { ActionValues } from "./actions.ts";
import type { Draft } from "./draft.ts";
import { begin, choose, leave, retryStep } from "./routes.ts";
import type { Exchange, OpenWait, Run, Wait } from "./state.ts";
import { takesAnswer } from "./steps.ts";

const EXCHANGES_KEPT = 10;

/** An answer is an `ask` step's result. Any other run gets it as input, and runs again. */
export function answer(draft: Draft, { answer, note }: ActionValues<"answer">, wait: Wait, step: Step): void {
  // A session's hook reads the answer from history.
  if (draft.state.terminal) return;
  if (wait.target === "step" && step.kind === "ask") {
    // At its own question the step is already under way; from any other wait, this is a run of it.
    if (wait.cause !== "question") begin(draft, step);
    const ended = draft.emit({
      type: "step_ended",
      step: step.id,
      result: answer,
      error: null,
      note: note ?? null,
    });
    draft.keepOutcome(step.id, ended);
    leave(draft, step);
    return;
  }
  const output = wait.detail?.type === "output" ? `\n\n${wait.detail.text}` : "";
  const exchanges = [
    ...(wait.exchanges ?? []),
    { question: wait.question + output, answer, note: wait.inTurn ? undefined : note },
  ];
  const kept = exchanges.slice(-EXCHANGES_KEPT);
  if (wait.inTurn && draft.state.run) answerInTurn(draft, { ...draft.state.run, exchanges: kept });
  else runAgain(draft, wait, step, kept);
}

/** The run keeps the exchange, for its next prompt if its agent is gone or gets cut off later. */
function answerInTurn(draft: Draft, run: Run): void {
  draft.state.run = run;
  if (run.phase === "parked") draft.resumeRun(run);
  else draft.effects.push({ type: "tell", runId: run.id });
}

export function runAgain(
  draft: Draft,
  { target, unchosen }: Wait,
  step: Step,
  exchanges: Exchange[] | undefined,
): void {
  if (unchosen) choose(draft, step);
  else if (target === "step") retryStep(draft, step, { exchanges });
  else draft.queueRun({ role: target, step: step.id, exchanges });
}

export function checkAnswer({ answer }: ActionValues<"answer">, flow: Flow, wait: OpenWait): void {
  checkOption(answer, wait.strict ? wait.options : null);
  if (wait.target === "step") checkAsResult(stepOf(flow, wait.step), answer);
}

export function checkDestination({ step: id, answer }: ActionValues<"go_to">, flow: Flow): void {
  const step = findStep(flow, id);
  if (!step && id !== "end") {
    throw new Refusal(
      "invalid",
      `This flow has no step "${id}". Its steps: ${flow.steps.map((each) => each.id).join(", ")}; or end.`,
    );
  }
  if (answer === undefined) return;
  if (!step || !takesAnswer(step))
    throw new Refusal("invalid", `The step ${id} does not accept an answer. Leave the answer out.`);
  const options = step.kind === "ask" ? step.options : null;
  if (typeof options === "string")
    throw new Refusal("invalid", `The options of ${id} are not known until it runs. Leave the answer out.`);
  checkOption(answer, options);
  checkAsResult(step, answer);
}

/** An `ask` step's result is its answer, and the person who can put that right is here now. */
function checkAsResult({ kind, output, gates = [] }: Step, answer: string): void {
  if (kind !== "ask") return;
  const mismatch = output === undefined ? null : checkOutput(output, answer);
  const problem = mismatch ?? failedGates(gates, answer).join(" ");
  if (problem) throw new Refusal("invalid", `The step does not accept this answer: ${problem}`);
}

function checkOption(answer: string, options: string[] | null | undefined): void {
  if (options && !options.includes(answer)) {
    throw new Refusal("invalid", `The answer must be one of: ${options.join(", ")}.`);
  }
}
