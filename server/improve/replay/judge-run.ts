import type { RunEnded, RunOutcome } from "../../engine/events.ts";
import type { Run } from "../../engine/state.ts";
import { hasChildren, ownKindOf, retriesOf } from "../../engine/steps.ts";
import { gateCommands } from "../../flows/gates.ts";
import type { Json } from "../../flows/json.ts";
import { resultProblem } from "../../flows/result-checks.ts";
import type { Step } from "../../flows/step-kinds.ts";
import { asText } from "../../text/as-text.ts";
import { parseExactJson } from "../../text/exact-json.ts";
import { stepChanges } from "../flow-changes.ts";
import type { Findings } from "./findings.ts";

/** What the engine and the checks read. Any other field changes the step's own work, which replay cannot do. */
const structure = new Set([
  "if",
  "next",
  "on_fail",
  "max_runs",
  "retries",
  "timeout",
  "output",
  "gates",
  "options",
  "repeatable",
]);

/** A prompt step's `options` configure its agent, and children time out in histories that replay does not read. */
const isOwnWork = (step: Step, field: string) =>
  (field === "options" && step.kind === "prompt") || (field === "timeout" && hasChildren(step));

/** Says so where the recorded outcome of a step stands in for work that the new version does differently. */
export function noteUntested(findings: Findings, old: Step, step: Step): void {
  const fields = stepChanges(old, step)
    .map(({ field }) => (field === "run" ? "command" : field))
    .filter((field) => !structure.has(field) || isOwnWork(step, field));
  if (gateCommands(step).some((command) => !gateCommands(old).includes(command))) fields.push("gate command");
  if (fields.length === 0) return;
  const names = new Intl.ListFormat("en").format(fields);
  findings.caveat(
    "untested",
    step.id,
    `${step.id} has a changed ${names}. Its recorded ${step.kind === "ask" ? "answer" : "outcome"} stands in, so the replay says nothing about that change.`,
  );
}

/** A recorded run's outcome, under the new version's timeout, output schema and gates. */
export function judgeRun(
  findings: Findings,
  old: Step,
  step: Step,
  run: Run,
  recorded: RunEnded,
): RunOutcome {
  const outcome = underLimits(findings, old, step, recorded);
  const retried = run.retries < retriesOf(step);
  if (outcome.outcome === "failed" && retried !== run.retries < retriesOf(old)) {
    const what = retried ? "would now be tried again" : "would no longer be tried again";
    findings.differ("limit", step.id, `${step.id} ${what} after failed try ${run.retries + 1}.`);
  }
  return outcome;
}

function underLimits(findings: Findings, old: Step, step: Step, recorded: RunEnded): RunOutcome {
  const { id } = step;
  const changed = new Set(stepChanges(old, step).map(({ field }) => field));
  const ms = recorded.usage?.ms ?? 0;
  if (step.timeout_ms < old.timeout_ms && ms > step.timeout_ms) {
    const limit = `${step.timeout_ms / 1000}s`;
    findings.differ("limit", id, `${id} worked for ${ms / 1000}s, and would now time out after ${limit}.`);
    return { outcome: "failed", error: `timed out (its timeout is ${limit})` };
  }
  const checksChanged = changed.has("output") || changed.has("gates");
  if (recorded.outcome === "failed") {
    const mayPass = recorded.error.startsWith("timed out") ? changed.has("timeout") : checksChanged;
    if (mayPass) {
      findings.caveat(
        "untested",
        id,
        `A run of ${id} failed, and left no result to hold against its changed timeout or checks. The failure stands.`,
      );
    }
  }
  return recorded.outcome === "result" && checksChanged
    ? recheck(findings, old, step, recorded.result)
    : recorded;
}

function recheck(findings: Findings, old: Step, step: Step, recorded: Json): RunOutcome {
  const isList = step.for_each !== undefined && Array.isArray(recorded);
  const results = (isList ? recorded : [recorded]).map((result) => asPrinted(old, step, result));
  const error = results.map((result) => resultProblem(step, result)).find(Boolean);
  if (!error) return { outcome: "result", result: isList ? results : (results[0] ?? null) };
  const repair = ownKindOf(step) === "prompt" ? " Its agent would first be asked to repair it." : "";
  findings.differ("gate", step.id, `${step.id} would now fail: ${error.replace(/\.?$/, ".")}${repair}`);
  return { outcome: "failed", error };
}

/** A command's output is JSON exactly when its step has `output`. */
function asPrinted(old: Step, step: Step, result: Json): Json {
  if (step.kind !== "run" || (old.output === undefined) === (step.output === undefined)) return result;
  try {
    return step.output === undefined ? asText(result) : parseExactJson(asText(result));
  } catch {
    return result;
  }
}
