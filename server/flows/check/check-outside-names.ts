import { likelyName, quote, suggest } from "../../text/wording.ts";
import { inspectArguments } from "../arguments.ts";
import type { Flow } from "../flow.ts";
import { flowJsonSchema } from "../flow-schema.ts";
import type { ParsedFlow } from "../parse-flow.ts";
import { type StepOf, withInnerSteps } from "../step-kinds.ts";
import { isTemplate } from "../templates.ts";
import { inFileOrder, type Path, type Problem, type Report } from "../yaml/problem.ts";
import { YamlFile } from "../yaml/yaml-file.ts";

const MAX_WARNINGS = 100;

/** The other flows and the agents that a flow can name, as far as they are known. */
export type Surroundings = {
  /** By name, and null for a broken one. */
  flows: Map<string, Flow | null>;
  /** Whether a flow that is not among them is missing. A draft could yet be saved anywhere. */
  complete: boolean;
  agents?: string[];
};

/**
 * The file's warnings, with those about the flows and agents that it names. None is an error, since a name is
 * looked up only when its step runs, and perhaps in another project or on another server.
 */
export function warningsIn(around: Surroundings, source: string, { flow, warnings }: ParsedFlow): Problem[] {
  if (!flow) return warnings;
  const found: Parameters<Report>[] = [];
  const warn: Report = (...problem) => found.push(problem);
  checkAgent(around, ["agent"], flow.agent, warn);
  for (const outer of flow.steps) {
    for (const step of withInnerSteps(outer)) {
      const path = ["steps", outer.id, ...(step === outer ? [] : ["together", step.id])];
      if (step.kind === "flow") checkChild(around, path, step, warn);
      if (step.kind === "prompt") checkAgent(around, [...path, "agent"], step.agent, warn);
    }
  }
  if (found.length === 0) return warnings;
  const file = new YamlFile(source, flowJsonSchema());
  return inFileOrder([...warnings, ...found.slice(0, MAX_WARNINGS).map((each) => file.problemAt(...each))]);
}

export function namesOtherFlows(flow: Flow | null): boolean {
  return flow?.steps.flatMap(withInnerSteps).some(({ kind }) => kind === "flow") ?? false;
}

function checkAgent({ agents }: Surroundings, path: Path, name: string | undefined, warn: Report): void {
  if (!agents || name === undefined || isTemplate(name)) return;
  if (agents.some((known) => known.toLowerCase() === name.toLowerCase())) return;
  warn(path, `this server has no agent named ${quote(name)}${suggest(name, agents)}`);
}

function checkChild({ flows, complete }: Surroundings, path: Path, step: StepOf<"flow">, warn: Report): void {
  const at = (...keys: string[]) => [...path, ...keys];
  const child = flows.get(step.flow);
  if (child === null) warn(at("flow"), `the flow ${quote(step.flow)} has errors`);
  if (child === undefined && (complete || likelyName(step.flow, [...flows.keys()]))) {
    warn(
      at("flow"),
      `there is no flow named ${quote(step.flow)} here${suggest(step.flow, [...flows.keys()])}`,
    );
  }
  if (!child) return;
  for (const { name, kind, message } of inspectArguments(child, step.with).problems) {
    if (name === null) continue;
    const text = `for ${step.flow}, ${message}`;
    if (kind === "missing") warn(at("flow"), `${text} in "with"`);
    else if (kind === "unknown") warn(at("with", name), text, "key");
    // A template's type is known only once it has been filled.
    else if (!isTemplate(JSON.stringify(step.with[name]))) warn(at("with", name), text);
  }
}
