import { isDeepStrictEqual } from "node:util";
import type { Started } from "../../engine/events.ts";
import type { Status } from "../../engine/state.ts";
import { hasChildren } from "../../engine/steps.ts";
import { messageOf } from "../../errors.ts";
import { argumentsFor } from "../../flow-runs/past-arguments.ts";
import { bindArguments } from "../../flows/bind-arguments.ts";
import { findStep } from "../../flows/find-step.ts";
import type { Flow } from "../../flows/flow.ts";
import { asksPerson } from "../../flows/step-kinds.ts";
import { applyBudget, type Course, compareRoutes, compareWaits, courseOf } from "./compare.ts";
import { type Caveat, type Difference, Findings } from "./findings.ts";
import { Playback, type Recorded } from "./playback.ts";

/** `status` is null where there is no end: the flow run goes on, or the record ran out. */
type Outline = { status: Status | null; runs: number; waits: number };

export type Replay = {
  /** `worse`: it ended well, and would now fail or wait more. `unknown`: no difference as far as the record goes. */
  verdict: "same" | "differs" | "worse" | "unknown";
  recorded: Outline;
  replayed: Outline;
  differences: Difference[];
  caveats: Caveat[];
  /** The `ask` steps that a person answered, and that would now be passed by on the way to a good end. */
  skipped_asks: string[];
};

const outline = ({ status, route, waits }: Course): Outline => ({
  status,
  runs: route.length,
  waits: waits.length,
});

/** What happened in the backlog says nothing about the flow, except for edits of the arguments. */
function sinceBacklog(history: Recorded["history"]): Recorded["history"] {
  const [first] = history;
  if (first?.type !== "started" || !first.backlog) return history;
  const admitted = history.findIndex(({ type }) => type === "admitted");
  if (admitted < 0) return [];
  const edits = history.flatMap((event) => (event.type === "edited" && event.args ? [event.args] : []));
  return [
    { ...first, approval: undefined, args: edits.at(-1) ?? first.args },
    ...history.slice(admitted + 1),
  ];
}

/** Feeds a recorded flow run through the engine against a version of its flow. Nothing runs, and nothing is stored. */
export function replayAgainst(whole: Recorded, flow: Flow): Replay {
  const recorded = { ...whole, history: sinceBacklog(whole.history) };
  const findings = new Findings();
  const was = courseOf(recorded.history);
  const begun = recorded.history.length > 0;
  const start = begun && startOf(findings, recorded, flow);
  const { now, stuck, complete } = start
    ? playAndCompare(findings, recorded, start.flow, start.started, was)
    : { now: courseOf([]), stuck: false, complete: !begun };

  const endsBadly = now.status !== null && now.status !== "done";
  const worse = was.status === "done" && (stuck || endsBadly || now.waits.length > was.waits.length);
  const { differences, caveats } = findings;
  const skipped = recorded.flow.steps.filter(
    (step) =>
      asksPerson(step) &&
      now.status === "done" &&
      was.route.includes(step.id) &&
      !now.route.includes(step.id),
  );
  return {
    verdict: worse ? "worse" : differences.length > 0 ? "differs" : complete ? "same" : "unknown",
    recorded: outline(was),
    replayed: outline(now),
    differences,
    caveats,
    skipped_asks: skipped.map(({ id }) => id),
  };
}

function playAndCompare(findings: Findings, recorded: Recorded, flow: Flow, started: Started, was: Course) {
  const playback = new Playback(recorded, flow, started, findings);
  playback.play();
  const { events, state, ranOut } = playback;
  const now = courseOf(events);
  if (!isDeepStrictEqual(recorded.flow.budget, flow.budget)) {
    applyBudget(findings, now, events, recorded.flow.budget, flow.budget);
    if (flow.steps.some((step) => hasChildren(step)))
      findings.caveat("untested", null, "What child flow runs spent is not held against the changed budget.");
  }
  const steered = recorded.history.flatMap(
    (event) => (event.type === "messages_delivered" && event.written && event.step) || [],
  );
  for (const step of new Set(steered))
    findings.caveat(
      "untested",
      step,
      `A person stepped in at ${step}, so its result is not from its prompt alone.`,
    );
  // A fork gets a worktree, whatever its file says.
  const movesWork = !started.fork?.commit && recorded.flow.workspace !== flow.workspace;
  const agentOf = ({ agent, model, options }: Flow) => JSON.stringify([agent, model, options]);
  if (agentOf(recorded.flow) !== agentOf(flow) || movesWork)
    findings.caveat(
      "untested",
      null,
      "The flow's agent, model or workspace has changed. The recorded outcomes stand in.",
    );

  const asks = state.wait?.cause === "question" && findStep(flow, state.step)?.kind === "ask";
  const heading = state.run?.role === "orchestrator" ? "orchestrator" : state.step;
  // It may come early to the run or wait at which a flow run that has not ended still stands.
  const isEarly = now.status === null && now.route.length < was.route.length;
  compareRoutes(findings, was, now, (ranOut || isEarly) && (state.run || asks) ? heading : undefined);
  if (isEarly && !ranOut)
    findings.differ("route", state.step, `It would come to a halt at ${state.step} sooner.`);
  compareWaits(findings, was, now, !ranOut);
  if (now.status && was.status && now.status !== was.status)
    findings.differ("ending", null, `It would end as ${now.status}, not as ${was.status}.`);
  return { now, stuck: ranOut && state.wait !== null, complete: !ranOut };
}

/** The recorded start with the new version's defaults, unless that version cannot start so. */
function startOf(findings: Findings, { history: [first], flow: old }: Recorded, flow: Flow) {
  if (first?.type !== "started") throw new Error("A history begins with its start");
  const { approval, fork, flow_run_id } = first;
  try {
    if (fork && !findStep(flow, fork.step)) throw new Error(`it began at ${fork.step}, which is gone`);
    const args = isDeepStrictEqual(old.args, flow.args) ? first.args : argumentsFor(flow, first.args);
    const started: Started = { type: "started", flow_run_id, args, approval, fork };
    return { started, flow: bindArguments(flow, args) };
  } catch (error) {
    findings.caveat("record_ends", null, `The record does not fit this version: ${messageOf(error)}.`);
    return undefined;
  }
}
