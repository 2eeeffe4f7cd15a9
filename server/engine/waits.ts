import { type ActionName, actions } from "./actions.ts";

type Definition = {
  /** The card's badge. */
  label: string;
  /** In the order that they are offered. */
  actions: ActionName[];
  /** How history tells of the wait. It follows the step's id if `byStep`, and otherwise "The flow run". */
  told: string;
  byStep?: true;
  /** Follows "It would wait at STEP". */
  waitsFor: string;
  /** Something went wrong. */
  trouble?: true;
  /** The question is prose in Markdown. Any other may hold a command or a path, and is shown as it is. */
  markdown?: true;
  /** It comes in the middle of a run, which goes on once it is settled. */
  withinRun?: true;
  /** A line for the card, where the buttons' names leave something open. */
  hint?: string;
  /** The action of the card's primary button, where that is not the first. */
  primary?: ActionName;
  /** A button's name here, where the action's own would not say what it does. */
  labels?: Partial<Record<ActionName, string>>;
  /** What a button will do here, where the action's own words would not say. */
  effects?: Partial<Record<ActionName, string>>;
};

/** Everything about each cause of waiting. */
const definitions = {
  question: {
    label: "Question",
    actions: ["answer", "propose", "stop"],
    told: "asked",
    byStep: true,
    waitsFor: "for an answer",
    markdown: true,
  },
  run_limit: {
    label: "Run limit",
    actions: ["answer", "more_runs", "propose", "stop"],
    told: "reached its run limit",
    byStep: true,
    waitsFor: "for more runs",
    primary: "more_runs",
    effects: { answer: "Runs the step once more, with your answer" },
  },
  stop_proposed: {
    label: "Stop proposed",
    actions: ["answer", "propose", "stop"],
    told: "waited for a person to agree to stop",
    waitsFor: "on a proposed stop",
    markdown: true,
    primary: "stop",
    hint: "To continue instead, answer with what should happen next.",
    effects: { stop: "Ends the flow run here, as the Orchestrator proposes" },
  },
  unknown_next: {
    label: "Unknown step",
    actions: ["answer", "propose", "stop"],
    told: "waited for a person to say what comes next",
    waitsFor: "on an unknown next step",
    markdown: true,
    effects: { answer: "Tells the Orchestrator what should happen next" },
  },
  failed: {
    label: "Failed",
    actions: ["answer", "retry", "go_to", "propose", "stop"],
    told: "waited after a failure",
    waitsFor: "on a failure",
    trouble: true,
    primary: "retry",
    effects: { answer: "Runs it again, with your answer" },
  },
  interrupted: {
    label: "Interrupted",
    actions: ["retry", "go_to", "propose", "stop"],
    told: "waited after an interruption",
    waitsFor: "on an interruption",
    trouble: true,
  },
  permission: {
    label: "Permission",
    actions: ["allow", "deny", "propose", "stop"],
    told: "asked permission",
    byStep: true,
    waitsFor: "for a permission",
    withinRun: true,
  },
  budget: {
    label: "Budget spent",
    actions: ["more_budget", "propose", "stop"],
    told: "waited for more budget",
    waitsFor: "for more budget",
    withinRun: true,
  },
  unpriced: {
    label: "Cost unknown",
    actions: ["allow", "stop"],
    told: "waited over a cost that its budget cannot count",
    waitsFor: "on an unknown cost",
    withinRun: true,
    labels: { allow: "Continue anyway" },
    effects: { allow: "Continues, and the budget counts only the costs that are known" },
  },
  limit: {
    label: "Usage limit",
    actions: ["retry", "stop"],
    told: "reached a usage limit",
    byStep: true,
    waitsFor: "on a usage limit",
    trouble: true,
    withinRun: true,
    effects: { retry: "Continues from where it stopped" },
  },
  prerequisite: {
    label: "Blocked",
    actions: ["allow", "stop"],
    told: "lost a prerequisite",
    waitsFor: "on a prerequisite",
    trouble: true,
    hint: "To wait for another flow run instead, open this one's page and press Edit.",
    labels: { allow: "Continue without it" },
    effects: { allow: "Continues without that work" },
  },
  approval: {
    label: "Approval",
    actions: ["allow", "deny", "stop"],
    told: "waited for approval",
    waitsFor: "for approval",
    effects: {
      allow: "Allow does what is shown here, and Deny ends the request",
      deny: "Ends it as stopped",
    },
  },
  paused: {
    label: "Paused",
    actions: ["resume", "go_to", "stop"],
    told: "was paused",
    waitsFor: "to be resumed",
    withinRun: true,
    hint: "Agents are stopped, and a command that has begun runs to its end. You can edit the files meanwhile.",
  },
  terminal: {
    label: "In the terminal",
    actions: ["stop"],
    told: "waited for an answer in the terminal",
    waitsFor: "for an answer in the terminal",
    hint: "This cannot be answered from here. The card goes away once it is answered in the terminal.",
  },
  unsaved: {
    label: "Not saved",
    actions: ["answer", "retry", "go_to", "propose", "stop"],
    told: "could not save its work",
    waitsFor: "for its work to be saved",
    trouble: true,
    primary: "retry",
    effects: { answer: "Saves the work as you chose", retry: "Tries again to save the work" },
  },
} satisfies Record<string, Definition>;

export type Cause = keyof typeof definitions;

export const causes: Record<Cause, Definition> = definitions;
export const causeNames = Object.keys(definitions) as [Cause, ...Cause[]];

/** `answerable` is false where nothing could be given an answer. */
export function actionsFor(cause: Cause, answerable: boolean): ActionName[] {
  return causes[cause].actions.filter((action) => answerable || action !== "answer");
}

/** The name on an action's button at a wait. */
export function labelOf(action: ActionName, { cause }: { cause: Cause }): string {
  return causes[cause].labels?.[action] ?? actions[action].label;
}

/** What an action's button will do at a wait. */
export function effectOf(action: ActionName, { cause }: { cause: Cause }): string {
  return causes[cause].effects?.[action] ?? actions[action].effect;
}
