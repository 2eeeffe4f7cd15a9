import {
  type EventOf,
  type HistoryEvent,
  type Input,
  type RunOutcome,
  type Started,
  system,
} from "../../engine/events.ts";
import { computeOutcome } from "../../engine/instant.ts";
import { hasEnded, type Run, type State, type Wait } from "../../engine/state.ts";
import { hasChildren, ownKindOf } from "../../engine/steps.ts";
import { start, transition } from "../../engine/transition.ts";
import { Refusal } from "../../errors.ts";
import { findStep, stepOf } from "../../flows/find-step.ts";
import type { Flow } from "../../flows/flow.ts";
import { gateCommands } from "../../flows/gates.ts";
import { readsStep } from "../../flows/reads-result.ts";
import { type Step, stepKinds } from "../../flows/step-kinds.ts";
import { counted } from "../../text/counted.ts";
import { flowChanges } from "../flow-changes.ts";
import type { Findings } from "./findings.ts";
import { judgeRun, noteUntested } from "./judge-run.ts";
import { type RecordedRun, Recording } from "./recording.ts";

/** `step` is where the flow run stands, or where it ended. */
export type Recorded = { flow: Flow; history: HistoryEvent[]; step: string };

/** Steps that take nothing from the record could go round for as long as their limits allow. */
const MAX_UNRECORDED_RUNS = 2000;

/** Drives the engine on one version of a flow, with the results and answers of a flow run of another. */
export class Playback {
  readonly events: HistoryEvent[] = [];
  state: State;
  /** It came to a run or a wait of which the record knows nothing. */
  ranOut = false;
  readonly #flow: Flow;
  readonly #recorded: Recorded;
  readonly #recording: Recording;
  readonly #findings: Findings;
  readonly #recomputes: boolean;
  #ids = 0;
  #unrecorded = 0;
  #hostsShared = 0;

  constructor(recorded: Recorded, flow: Flow, started: Started, findings: Findings) {
    this.#flow = flow;
    this.#recorded = recorded;
    this.#recording = new Recording(recorded.history);
    this.#findings = findings;
    // A `set` step may read the clock, so its recorded result holds for as long as nothing can have changed it.
    this.#recomputes = flowChanges(recorded.flow, flow).some(({ field }) => field !== "prompt");
    const first = start(flow, started, this.#stamp());
    this.state = first.state;
    this.events.push(...first.events);
  }

  play(): void {
    for (let goesOn = true; goesOn && !hasEnded(this.state); ) {
      const { run, wait } = this.state;
      if (wait) goesOn = this.#settle(wait);
      else goesOn = run !== null && (run.refused ? this.#shareHosts(run) : this.#run(run));
    }
  }

  #shareHosts({ id }: Run): boolean {
    const shared = this.#recorded.history.filter((event) => event.type === "hosts_shared");
    const recorded = shared.filter(({ run_id }) => run_id !== undefined)[this.#hostsShared++];
    if (!recorded) return this.#runOut("nobody decided about a refused host");
    const { type, allowed, denied } = recorded;
    return this.#feed({ type, run_id: id, allowed, denied });
  }

  #stamp() {
    return { id: ++this.#ids, at: 0, actor: system };
  }

  #feed(input: Input): true {
    const next = transition(this.#flow, this.state, input, this.#stamp());
    this.state = next.state;
    this.events.push(...next.events);
    return true;
  }

  #runOut(why: string): false {
    const { step } = this.state;
    this.ranOut = true;
    this.#findings.caveat(
      "record_ends",
      step,
      `The record runs out at ${step}: ${why}. What follows is not known.`,
    );
    return false;
  }

  #settle(wait: Wait): boolean {
    const [old, step] = [findStep(this.#recorded.flow, wait.step), stepOf(this.#flow, wait.step)];
    const isSameWait = wait.cause !== "question" || old?.kind === step.kind;
    const recorded = isSameWait ? this.#recording.nextWait(wait.cause, wait.step) : undefined;
    if (!recorded) return this.#runOut("nobody settled this wait");
    if (!recorded.action) return false;
    if (old && step.kind === "ask") noteUntested(this.#findings, old, step);
    const allowedMs = (wait.deadline ?? Infinity) - wait.since;
    const timedOut = recorded.action.type === "wait_timed_out";
    if (timedOut && (old?.kind !== "ask" || allowedMs > (old.wait_timeout_ms ?? 0)))
      return this.#runOut("nobody had answered yet when this wait timed out");
    if (!timedOut && recorded.ms > allowedMs) {
      this.#findings.differ("limit", step.id, `${step.id} would now time out before the answer came.`);
      return this.#feed({ type: "wait_timed_out", wait_id: wait.id });
    }
    try {
      return this.#feed({ ...recorded.action, wait_id: wait.id });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const message = `What a person did at ${wait.step} would now be refused. ${error.message}`;
      this.#findings.differ("wait", wait.step, message);
      return this.#runOut("it holds no other answer");
    }
  }

  #run(run: Run): boolean {
    const step = stepOf(this.#flow, run.step);
    const old = findStep(this.#recorded.flow, run.step);
    const isOwn = run.role !== "step" || (old?.kind === step.kind && ownKindOf(old) === ownKindOf(step));
    const recorded = isOwn ? this.#recording.nextRun(run.role, run.step) : undefined;
    const { unfinished } = this.#recording;
    if (!recorded && unfinished && run.step === this.#recorded.step) {
      this.events.push(...unfinished.waits);
      return unfinished.stopped && this.#feed({ type: "stop" });
    }
    if (!recorded && this.state.readying) return this.#feed({ type: "ready", run_id: run.id, commit: null });
    if (!recorded && run.role === "save")
      return this.#feed({ type: "ended", run_id: run.id, status: "done" });
    if (!recorded && ++this.#unrecorded > MAX_UNRECORDED_RUNS)
      return this.#runOut(`the flow has gone ${counted(MAX_UNRECORDED_RUNS, "run")} past it`);
    if (
      run.role === "step" &&
      !hasChildren(step) &&
      stepKinds[step.kind].computes &&
      (!recorded || (this.#recomputes && recorded.ending.type !== "go_to" && gateCommands(step).length === 0))
    )
      return this.#end(run, computeOutcome(this.#flow, this.state, step));
    if (recorded && old) return this.#replay(run, old, step, recorded);
    if (run.role === "orchestrator") return this.#runOut("the Orchestrator made no such decision");
    if (isOwn) return this.#runOut(`it has no run ${this.state.steps.get(step.id)?.runs} of this step`);
    return this.#passOver(run, step);
  }

  /** A person paused this run, and went on at another step. */
  #leave(run: Run, { left, step, answer }: EventOf<"go_to">): boolean {
    if (step !== "end" && !findStep(this.#flow, step))
      return this.#runOut(`a person went to ${step}, which is gone`);
    if (left?.begun) this.#feed({ type: "run_started", run_id: run.id });
    this.#feed({ type: "pause" });
    try {
      return this.#feed({ type: "go_to", wait_id: this.state.wait?.id, step, answer });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return this.#runOut(`${step} no longer takes the answer that a person gave it`);
    }
  }

  #replay(run: Run, old: Step, step: Step, { waits, ending }: RecordedRun): boolean {
    this.events.push(...waits);
    if (ending.type === "go_to") return this.#leave(run, ending);
    if (ending.type === "run_lost") {
      this.#feed({ type: "run_started", run_id: run.id });
      return this.#feed({ type: "run_lost", run_id: run.id, stranded: ending.stranded });
    }
    // Where no step is ready any longer, the engine drops this, and the run is played again.
    if (run.role !== "step" || ending.type === "ready") return this.#feed({ ...ending, run_id: run.id });
    noteUntested(this.#findings, old, step);
    const outcome = judgeRun(this.#findings, old, step, run, ending);
    return this.#feed({ ...outcome, type: "run_ended", run_id: run.id, usage: ending.usage });
  }

  /** Where no route can depend on a new step's result, the rest of the record still has something to say. */
  #passOver(run: Run, step: Step): boolean {
    if (this.#flow.steps.some((each) => readsStep(each, ["next", "if", "set"], step.id)))
      return this.#runOut("the step is new, and the route depends on its result");
    const message = `The record runs out at ${step.id}, which is new. The replay goes on as if it passed.`;
    this.#findings.caveat("record_ends", step.id, message);
    return this.#end(run, { outcome: "result", result: null });
  }

  #end(run: Run, outcome: RunOutcome): true {
    return this.#feed({ ...outcome, type: "run_ended", run_id: run.id });
  }
}
