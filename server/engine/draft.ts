import { messageOf } from "../errors.ts";
import { findStep, stepOf } from "../flows/find-step.ts";
import type { Flow } from "../flows/flow.ts";
import { optionsOf } from "../flows/options.ts";
import { renderText } from "../flows/templates.ts";
import { firstLine, shorten } from "../text/shorten.ts";
import type { ActionName } from "./actions.ts";
import {
  type Consequence,
  type Effect,
  type HistoryEvent,
  type InputContext,
  outcomeIn,
  type RecordedInput,
  type Stamp,
} from "./events.ts";
import { scopeOf } from "./scope.ts";
import type { Reply, Run, State, Status, StepCount, Wait } from "./state.ts";
import { isInstant, takesAnswer } from "./steps.ts";
import { actionsFor } from "./waits.ts";

const SUMMARY_LENGTH = 300;

type NewRun = Pick<Run, "role" | "step"> & Partial<Omit<Run, "id" | "phase" | "since">>;
type NewWait = Pick<Wait, "cause" | "question"> &
  Partial<
    Pick<
      Wait,
      | "options"
      | "target"
      | "exchanges"
      | "detail"
      | "deadline"
      | "failure"
      | "unchosen"
      | "lost"
      | "inTurn"
      | "strict"
      | "quietUntil"
    >
  >;
type Unstamped<Event> = Event extends unknown ? Omit<Event, "transition"> : never;

/** A transition being built. It replaces parts of its own copy of the state, and never mutates them. */
export class Draft {
  readonly flow: Flow;
  readonly stamp: Stamp;
  readonly state: State;
  readonly events: HistoryEvent[] = [];
  readonly effects: Effect[] = [];

  constructor(flow: Flow, state: State, stamp: Stamp) {
    this.flow = flow;
    this.stamp = stamp;
    this.state = { ...state };
  }

  record(input: Unstamped<RecordedInput>, context?: InputContext): HistoryEvent {
    const { id, at, actor } = this.stamp;
    const event: HistoryEvent = {
      ...input,
      ...context,
      seq: ++this.state.seq,
      at,
      actor: actor.name,
      transition: id,
    };
    if (actor.kind === "person") Object.assign(event, { actor_id: actor.id, via: actor.via });
    this.events.push(event);
    return event;
  }

  emit(consequence: Consequence, actor = "system"): HistoryEvent {
    const event = { ...consequence, seq: ++this.state.seq, at: this.stamp.at, actor };
    this.events.push(event);
    return event;
  }

  countOf(step: string): StepCount {
    return this.state.steps.get(step) ?? { runs: 0, chosen: 0, extra: 0 };
  }

  count(step: string, change: Partial<StepCount>): void {
    this.state.steps = this.state.steps.with(step, { ...this.countOf(step), ...change });
  }

  /** Makes the result or error in `event` the step's outcome. */
  keepOutcome(step: string, event: HistoryEvent): void {
    const outcome = outcomeIn(event);
    this.count(step, { seq: event.seq });
    this.state.outcomes = this.state.outcomes.with(step, outcome);
    if (outcome.error !== null) return;
    this.state.lastResult = step;
    const summary = findStep(this.flow, step)?.summary;
    if (summary !== undefined) this.state.summary = this.#headline(summary);
  }

  /** The step's result is null, and it has not run. */
  skip(step: string): void {
    const event = this.emit({ type: "step_skipped", step });
    this.count(step, { seq: event.seq });
    this.state.outcomes = this.state.outcomes.with(step, outcomeIn(event));
  }

  /** It is only for the card, so a template that cannot be filled says so there, and stops nothing. */
  #headline(template: string): string {
    let text: string;
    try {
      text = renderText(template, scopeOf(this.flow, this.state));
    } catch (error) {
      text = messageOf(error);
    }
    return shorten(firstLine(text), SUMMARY_LENGTH);
  }

  queueRun(run: NewRun): void {
    const { id, at } = this.stamp;
    // These are safe to do twice, so their start needs no commit of its own.
    const instant = run.role === "save" || (run.role === "step" && isInstant(stepOf(this.flow, run.step)));
    this.state.run = { retries: 0, ...run, id, phase: instant ? "running" : "queued", since: at };
    this.effects.push({ type: "start", runId: id, role: run.role });
  }

  /** Queues a run that was cut off. It uses up no run and no retry. */
  resumeRun(cutOff: Run, change?: Pick<Run, "paused" | "decided">): void {
    const { id, phase, since, paused, held, waiting, settingUp, wasPaused, ...run } = cutOff;
    if (phase === "parked") this.#countIfNotBegun(cutOff, 1);
    const begun = phase === "running" ? id : undefined;
    this.queueRun({ ...run, resumes: run.resumes ?? begun, ...change });
  }

  /** A step's run is counted as it is queued. One that is held back, or ended, before it began is not. */
  #countIfNotBegun({ role, step, phase, resumes }: Run, by: 1 | -1): void {
    if (role === "step" && phase !== "running" && resumes === undefined)
      this.count(step, { runs: this.countOf(step).runs + by });
  }

  /** Gives a person's decision to the run that asked. One that has no process gets it when it asks again. */
  decide(decided: NonNullable<Run["decided"]>): void {
    const { run } = this.state;
    if (run?.phase === "parked") this.resumeRun(run, { decided });
    else if (run) this.effects.push({ type: "decide", runId: run.id, allowed: decided.allowed });
  }

  parkRun(run: Run): void {
    this.#countIfNotBegun(run, -1);
    this.state.run = {
      ...run,
      phase: "parked",
      paused: undefined,
      resumes: run.resumes ?? (run.phase === "running" ? run.id : undefined),
    };
  }

  openWait({ options = null, target = "step", ...rest }: NewWait): void {
    const { id, at } = this.stamp;
    const step = stepOf(this.flow, this.state.step);
    const answerable = {
      step: takesAnswer(step) && !rest.unchosen,
      orchestrator: true,
      save: options !== null,
    }[target];
    // No agent of the server's ever runs for a terminal session.
    const actions = actionsFor(rest.cause, answerable).filter(
      (name) => name !== "propose" || !this.state.terminal,
    );
    let fixed = (target === "save" && options) || undefined;
    try {
      if (target === "step" && step.kind === "ask" && actions.includes("answer"))
        fixed = optionsOf(step, () => scopeOf(this.flow, this.state));
    } catch (error) {
      if (rest.cause === "question") {
        this.openWait({ cause: "failed", question: `${step.id} failed: ${messageOf(error)}` });
        return;
      }
    }
    const wait = {
      ...rest,
      id,
      step: step.id,
      options: fixed ?? options,
      strict: !!fixed || !!rest.strict,
      actions,
      target,
      since: at,
    };
    this.state.wait = wait;
    this.state.status = "waiting";
    this.emit({
      type: "wait",
      wait_id: id,
      cause: wait.cause,
      step: step.id,
      question: wait.question,
      options: wait.options,
    });
    if (this.flow.propose === "auto" && actions.includes("propose")) this.startProposer(wait);
  }

  startProposer(wait: Wait): void {
    if (wait.proposer !== undefined) this.effects.push({ type: "cancel", runId: wait.proposer });
    this.state.wait = { ...wait, proposer: this.stamp.id, proposalError: undefined };
    this.effects.push({ type: "start", runId: this.stamp.id, role: "proposer" });
  }

  /** `action` is null where the wait went away by itself. */
  closeWait(action: ActionName | null, reply?: Reply): void {
    const { wait } = this.state;
    if (!wait) return;
    if (wait.proposer !== undefined) this.effects.push({ type: "cancel", runId: wait.proposer });
    this.state.settled = { wait: wait.id, seq: this.state.seq, by: this.stamp.actor.name, action, ...reply };
    this.state.wait = null;
    this.state.status = this.state.backlog ? "backlog" : "running";
  }

  end(status: Exclude<Status, "backlog" | "running" | "waiting">): void {
    const { run } = this.state;
    if (run) this.effects.push({ type: "cancel", runId: run.id });
    if (run?.phase === "queued") this.#countIfNotBegun(run, -1);
    this.state.run = null;
    this.state.status = status;
    this.emit({ type: "ended", status });
  }
}
