import { limits } from "../limits.ts";
import { quote } from "../text/wording.ts";
import { valueProblem } from "./arguments.ts";
import { buildFlow } from "./build-flow.ts";
import { checkSessionRules, warnOfCarriedSettings } from "./check/check-session-rules.ts";
import { checkStep } from "./check/check-steps.ts";
import { checkTemplates } from "./check/check-templates.ts";
import { type Draft, entriesOf, stepEntriesIn } from "./check/draft.ts";
import { keysFromOtherTools } from "./check/keys-from-other-tools.ts";
import { warnOfLikelyMistakes } from "./check/likely-mistakes.ts";
import { warnOfUnreachedSteps } from "./check/routes.ts";
import type { Flow } from "./flow.ts";
import { argumentSchema, flowJsonSchema, flowSchema, NAME, NAME_RULE } from "./flow-schema.ts";
import type { Json } from "./json.ts";
import { insertPrompts, type PromptReader, promptsIn } from "./prompt-files.ts";
import { isTemplate } from "./templates.ts";
import { inFileOrder, type Problem, type Report } from "./yaml/problem.ts";
import { checkShape } from "./yaml/shape.ts";
import { TOO_LARGE } from "./yaml/text-file.ts";
import { YamlFile } from "./yaml/yaml-file.ts";

/** `flow` is null exactly when there are errors. */
export type ParsedFlow = { flow: Flow | null; errors: Problem[]; warnings: Problem[] };

const MAX_ARGUMENTS = 32;
/** Each error costs a search for its place and for a likely name, so a file of nothing else is cut short. */
const MAX_PROBLEMS = 500;

class TooManyErrors extends Error {}

const shape = flowJsonSchema();

export function refusedFile(message: string): ParsedFlow {
  return { flow: null, errors: [{ line: 1, column: 1, message }], warnings: [] };
}

export function parseFlow(source: string, readPrompt: PromptReader = promptsIn()): ParsedFlow {
  if (Buffer.byteLength(source) > limits.flowFile) return refusedFile(TOO_LARGE);
  const file = new YamlFile(source, shape);
  const errors = file.problems.slice(0, MAX_PROBLEMS);
  const warnings: Problem[] = [];
  const error: Report = (path, message, spot) => {
    if (errors.length < MAX_PROBLEMS) return void errors.push(file.problemAt(path, message, spot));
    errors.push(file.problemAt(path, `checking stopped here, after ${MAX_PROBLEMS} errors`, spot));
    throw new TooManyErrors();
  };
  const warn: Report = (...problem) => {
    if (warnings.length < MAX_PROBLEMS) warnings.push(file.problemAt(...problem));
  };

  let flow: Flow | null = null;
  try {
    if (file.data !== undefined) {
      const viaPromptFile = insertPrompts(file.data, readPrompt, error);
      const entries = checkShape(flowSchema, shape, file.data, viaPromptFile(error), keysFromOtherTools);
      checkMeaning(file.data, viaPromptFile(error), viaPromptFile(warn));
      if (entries && errors.length === 0) flow = buildFlow(entries);
    }
  } catch (thrown) {
    if (!(thrown instanceof TooManyErrors)) throw thrown;
  }
  if (flow) {
    warnOfUnreachedSteps(flow, warn);
    warnOfLikelyMistakes(flow, warn);
    warnOfCarriedSettings(flow, warn);
  }
  return { flow, errors: inFileOrder(errors), warnings: inFileOrder([...file.warnings, ...warnings]) };
}

function checkMeaning(data: Json, error: Report, warn: Report): void {
  const { args, steps } = entriesOf(data);
  const draft: Draft = { args: entriesOf(args), steps: entriesOf(steps), error, warn };
  checkDeclaredArguments(draft);
  for (const key of ["agent", "model", "options"]) {
    const value = entriesOf(data)[key];
    if (
      [value, ...Object.values(entriesOf(value))].some((text) => typeof text === "string" && isTemplate(text))
    )
      error([key], `the flow's "${key}" is never templated; a step's may be`);
  }
  if (steps === draft.steps && Object.keys(draft.steps).length === 0)
    error(["steps"], "a flow needs at least one step");
  for (const step of stepEntriesIn(draft.steps)) {
    checkStep(draft, step);
    checkTemplates(draft, step);
    checkSessionRules(draft, step);
  }
}

function checkDeclaredArguments({ args, error }: Draft): void {
  for (const [index, [name, entry]] of Object.entries(args).entries()) {
    const path = ["args", name];
    if (index === MAX_ARGUMENTS) error(path, `a flow can have at most ${MAX_ARGUMENTS} arguments`, "key");
    if (!NAME.test(name)) error(path, `the argument name ${quote(name)} ${NAME_RULE}`, "key");
    const { type: typed, default: value } = entriesOf(entry);
    const type = argumentSchema.shape.type.safeParse(typed).data;
    const problem = type && value !== undefined ? valueProblem(type, value) : null;
    if (!problem) continue;
    const advice =
      type === "string" && /number|boolean/.test(typeof value) ? "; put it in quotes, or give a type" : "";
    error([...path, "default"], `the default of ${quote(name)} ${problem.message}${advice}`);
  }
}
