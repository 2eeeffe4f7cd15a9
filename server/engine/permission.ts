/** An agent's request to use a tool, as a card shows it. */
export type PermissionRequest = {
  /** Equal for equal requests, so that a resumed agent is not asked twice for what was decided. */
  key: string;
  /** What "allow for the rest of this flow run" covers: requests with the same `scope`. */
  scope: string;
  /** That scope in words, such as "all file edits". */
  scope_label: string;
  title: string;
  command?: string;
  diffs?: { path: string; old_text: string | null; new_text: string }[];
  /** The tool's input as JSON text, where there is neither a command nor a diff. */
  input?: string;
  /** The hosts that the sandbox refused a step. The step has failed, and `input` says how. */
  hosts?: string[];
};
