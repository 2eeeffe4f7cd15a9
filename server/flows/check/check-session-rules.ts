import { quote } from "../../text/wording.ts";
import type { Flow } from "../flow.ts";
import type { Step, StepOf } from "../step-kinds.ts";
import type { Report } from "../yaml/problem.ts";
import { type Draft, type DraftStep, entriesOf, listedIn } from "./draft.ts";
import { targetsOf } from "./routes.ts";

export function checkSessionRules({ error, warn }: Draft, step: DraftStep): void {
  const agents = new Set<string>();
  for (const { path, entry } of listedIn(step, "session_rules")) {
    const { agent, operation, model, options } = entry;
    if (typeof agent === "string") {
      if (agents.has(agent.toLowerCase()))
        error([...path, "agent"], `this step already has a rule for ${quote(agent)}`);
      agents.add(agent.toLowerCase());
    }
    if (operation === "set" && model === undefined && Object.keys(entriesOf(options)).length === 0) {
      error([...path, "operation"], '"set" needs a model or at least one option');
    }
    if (operation !== "keep" && operation !== "restore_original") continue;
    for (const key of ["model", "options"]) {
      if (entry[key] !== undefined)
        error([...path, key], `"${operation}" does not accept ${key}; only "set" does`, "key");
    }
  }
  if (agents.size > 0 && step.entry.context === "fresh") {
    const message = "these rules change nothing, since a step with context: fresh is not in a shared session";
    warn([...step.path, "session_rules"], message, "key");
  }
}

/** Leaving a step restores nothing, so a `set` holds along every route until another rule meets it. */
export function warnOfCarriedSettings(flow: Flow, warn: Report): void {
  const inSession = (step: Step): step is StepOf<"prompt"> =>
    step.kind === "prompt" && step.context !== "fresh" && step.for_each === undefined;
  const setters = flow.steps
    .filter(inSession)
    .flatMap((step) => (step.session_rules ?? []).map((rule) => ({ step, rule })))
    .filter(({ rule }) => rule.operation === "set");
  const byId = new Map(flow.steps.map((step) => [step.id, step]));
  const warned = new Set<string>();

  for (const [agent, sets] of Map.groupBy(setters, ({ rule }) => rule.agent.toLowerCase())) {
    // Each place that the settings reach, with the step that changed them. It grows as it is walked.
    const reached = new Map<string, string>();
    const reach = (targets: string[], origin: string) => {
      for (const to of targets) if (!reached.has(to)) reached.set(to, origin);
    };
    for (const { step } of sets) reach(targetsOf(step), step.id);
    for (const [id, origin] of reached) {
      if (id === "orchestrator") reach([...byId.keys()], origin);
      const step = byId.get(id);
      if (!step) continue;
      if (inSession(step) && (step.agent ?? flow.agent ?? agent).toLowerCase() === agent) {
        const rule = step.session_rules?.find((each) => each.agent.toLowerCase() === agent);
        if (rule?.operation === "restore_original") continue;
        if (!rule && !warned.has(id)) {
          warned.add(id);
          const carried = `step "${id}" continues with the settings that step "${origin}" set for ${quote(agent)}`;
          warn(["steps", id], `${carried}; give it a session rule: keep, set or restore_original`, "key");
        }
      }
      reach(targetsOf(step), origin);
    }
  }
}
