import { counted } from "../text/counted.ts";
import { type ActionFields, isNumber, type ValuesOf } from "./action-fields.ts";
import { describeBudget } from "./usage.ts";

type Quote = (text: string) => string;

type Definition<Fields extends ActionFields> = {
  /** The name on its button. */
  label: string;
  /** The key that presses that button. */
  key: string;
  /** Other names for it in the CLI and chat. Chat uses the first. */
  aliases?: string[];
  /** What it does, for the Proposer, the API's readers and the CLI's help. */
  summary: string;
  /** What its button will do, unless the wait's cause says it better. */
  effect: string;
  /** Follows a person's name in history. */
  done: string;
  /** The past tense of the first word of `describe`. */
  past: string;
  fields: Fields;
  /** It also takes `attachments`, which go to the next agent. */
  takesFiles?: true;
  /** Follows "Take: " or "I'll ". */
  describe(values: ValuesOf<Fields>, quote: Quote): string;
};

const define = <const Fields extends ActionFields>(definition: Definition<Fields>) => definition;

/** Everything about each action, except what it does to a flow run: that is in action-rules.ts. */
const definitions = {
  answer: define({
    label: "Answer",
    key: "a",
    summary: "Answer the step. The answer is only text for it, never a command.",
    effect: "Continues with your answer",
    done: "answered",
    past: "Answered",
    takesFiles: true,
    fields: {
      answer: { type: "text", label: "Your answer", operand: true },
      note: { type: "text", label: "Remark", optional: true, blank: true },
    },
    describe: ({ answer, note }, quote) =>
      `answer ${quote(answer)}${note ? ` with the remark ${quote(note)}` : ""}`,
  }),
  more_runs: define({
    label: "More runs",
    key: "m",
    aliases: ["more"],
    summary: "Allow the step more runs, and run it. `runs` is from 1 to 1000.",
    effect: "Raises the step's limit, and runs it",
    done: "allowed more runs",
    past: "Allowed",
    fields: { runs: { type: "whole", label: "Runs to add", operand: true, usual: 1, max: 1000 } },
    describe: ({ runs }) => `allow ${counted(runs, "more run")}`,
  }),
  retry: define({
    label: "Retry",
    key: "r",
    summary: "Run the step again.",
    effect: "Runs it again as it was",
    done: "retried",
    past: "Ran",
    fields: {},
    describe: () => "run it again",
  }),
  resume: define({
    label: "Resume",
    key: "r",
    summary: "Continue after a pause. The agent gets the `note` and a list of the changed files.",
    effect: "Continues, and tells the agent which files you changed",
    done: "resumed the flow run",
    past: "Resumed",
    fields: { note: { type: "text", label: "Note", operand: true, optional: true, blank: true } },
    describe: ({ note }, quote) => `resume it${note ? ` with the note ${quote(note)}` : ""}`,
  }),
  go_to: define({
    label: "Go to",
    key: "g",
    aliases: ["goto"],
    summary:
      "Continue at another step. A `prompt` or `ask` step may be given an `answer`. With `end`, the flow run ends as done.",
    effect: "Continues at a step that you choose",
    done: "chose another step",
    past: "Went",
    fields: {
      step: { type: "step", label: "Step", operand: true },
      answer: { type: "text", label: "Your answer", operand: true, optional: true },
    },
    describe: ({ step, answer }, quote) =>
      step === "end"
        ? "go to the end, as done"
        : `go to ${step}${answer ? ` with the answer ${quote(answer)}` : ""}`,
  }),
  allow: define({
    label: "Allow",
    key: "y",
    summary:
      "Allow the request. `for_flow_run` allows it for the rest of this flow run, and `always` (for admins) saves a rule for the project.",
    effect: "Allows this request once",
    done: "allowed it",
    past: "Allowed",
    fields: {
      for_flow_run: { type: "flag", label: "Allow for this flow run", optional: true, word: "always" },
      always: { type: "flag", label: "Allow always", optional: true, word: "project" },
    },
    describe: ({ for_flow_run, always }) =>
      always
        ? "allow it always in this project"
        : for_flow_run
          ? "allow it for the rest of this flow run"
          : "allow it once",
  }),
  deny: define({
    label: "Deny",
    key: "d",
    summary: "Refuse the request. The agent is told the `reason`.",
    effect: "Refuses this request, and the agent continues",
    done: "denied it",
    past: "Denied",
    fields: { reason: { type: "text", label: "Reason", optional: true, blank: true } },
    describe: ({ reason }, quote) => `deny it${reason ? ` with the reason ${quote(reason)}` : ""}`,
  }),
  more_budget: define({
    label: "More budget",
    key: "b",
    aliases: ["budget"],
    summary: "Raise the budget and continue. Give at least one of `usd`, `tokens` and `minutes`.",
    effect: "Raises the budget, and continues",
    done: "raised the budget",
    past: "Raised",
    fields: {
      usd: { type: "amount", label: "Dollars", optional: true },
      tokens: { type: "whole", label: "Tokens", optional: true },
      minutes: { type: "amount", label: "Minutes", optional: true },
    },
    describe: (amounts) => `raise the budget by ${describeBudget(amounts)}`,
  }),
  propose: define({
    label: "Propose",
    key: "p",
    summary: "Ask the Proposer to suggest an action.",
    effect: "Asks an agent to suggest what to do. Nothing happens until you take it",
    done: "asked for a proposal",
    past: "Asked",
    fields: {},
    describe: () => "ask for a proposal",
  }),
  stop: define({
    label: "Stop",
    key: "s",
    summary: "End the flow run as stopped.",
    effect: "Ends the flow run",
    done: "stopped the flow run",
    past: "Stopped",
    fields: {},
    describe: () => "stop the flow run",
  }),
};

export type ActionName = keyof typeof definitions;
export type ActionValues<Name extends ActionName> = ValuesOf<(typeof definitions)[Name]["fields"]>;
export type Action = { [Name in ActionName]: { action: Name } & ActionValues<Name> }[ActionName];

export const actions = definitions as unknown as Record<ActionName, Definition<ActionFields>>;
export const actionNames = Object.keys(definitions) as ActionName[];

export const isActionName = (name: string): name is ActionName => Object.hasOwn(definitions, name);

export const fieldsOf = (name: ActionName) => Object.entries(actions[name].fields);

/** The fields that a person fills in for the usual case. An optional remark or flag is not one of them. */
export const mainFieldsOf = (name: ActionName) =>
  fieldsOf(name).filter(([, field]) => !field.optional || isNumber(field));

/** Says what an action will do. `quote` may shorten an answer. */
export function describeAction(action: Action, quote: Quote = (text) => `“${text}”`): string {
  return actions[action.action].describe(action as never, quote);
}

/** The same in the past tense. */
export function describeDone(action: Action, quote?: Quote): string {
  return describeAction(action, quote).replace(/^\w+/, actions[action.action].past);
}
