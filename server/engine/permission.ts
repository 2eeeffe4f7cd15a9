import type { Permissions } from "../flows/step-kinds.ts";

export const ruleKinds = ["command", "tool", "host"] as const;

/** Something that a project allows always. `value` is a command's first words, a tool's name, or a host. */
export type Rule = { kind: (typeof ruleKinds)[number]; value: string };

export function describeRules(rules: Rule[]): string {
  const leads = { command: "commands that start with", tool: "the tool", host: "the host" };
  return rules
    .map(({ kind, value }, index) => `${kind === rules[index - 1]?.kind ? "" : `${leads[kind]} `}“${value}”`)
    .join(" or ");
}

/** An agent's request to use a tool, as a card shows it. */
export type PermissionRequest = {
  /** Equal for equal requests, so that a resumed agent is not asked twice for what was decided. */
  key: string;
  /** What "allow for the rest of this flow run" covers: requests with the same `scope`. */
  scope: string;
  /** That scope in words, such as "all file edits". */
  scope_label: string;
  title: string;
  /** Why the agent wants it, in its own words. */
  reason?: string;
  /** What "allow always" saves. A project that has all of these allows the request without a card. */
  rules?: Rule[];
  command?: string;
  diffs?: { path: string; old_text: string | null; new_text: string }[];
  /** The tool's input as JSON text, where there is neither a command nor a diff. */
  input?: string;
  /** The hosts that the sandbox refused a step. The step has failed, and `input` says how. */
  hosts?: string[];
};

/** A request that was allowed without a card: by the step's `permissions`, or by the project's `rules`. */
export type Allowed = { what: string; permissions?: Permissions; rules?: Rule[] };

/** A request in a line or two: its command, the files that it changes, or its title. */
export function summarize({ command, diffs, title }: PermissionRequest): string {
  return command ?? diffs?.map(({ path }) => `Edit ${path}`).join("\n") ?? title;
}
