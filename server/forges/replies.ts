// Pull requests, checks, reviews and issues, in the same shape for every forge.

/** What a flow can set on a pull request. */
export type PullFields = { title: string; body: string; base: string; draft: boolean };

export type Pull = Omit<PullFields, "body"> & { number: number; url: string };

export type PullState = Pull & {
  state: "open" | "merged" | "closed";
  branch: string;
  commit: string;
  baseCommit: string | null;
  /** Its branch is in another repository, where the token cannot push. */
  fromFork: boolean;
  /**
   * `behind` and `blocked` come from branch protection. Only `mergePull` can tell for sure: Gitea shows a blocked pull
   * request as `clean`, and one with a conflict as `unknown`, like one that it has not checked yet.
   */
  mergeability: "clean" | "conflict" | "behind" | "blocked" | "unknown";
  mergeCommit: string | null;
  mergedAt: string | null;
};

export type Check = {
  name: string;
  state: "pending" | "passed" | "failed";
  summary: string;
  url: string | null;
  /** Reads the end of the log, where the forge itself ran the check and still has its log. */
  readLog(): Promise<string | null>;
};

export type Feedback = {
  /** Unique within the pull request. */
  id: string;
  author: string;
  /** Only such an author's text may steer an agent. */
  authorMayWrite: boolean;
  at: string;
  text: string;
  /** Only on a review that still stands. */
  verdict?: "approved" | "changes_requested";
  /** Only on a line comment. `line` is null for a comment on a whole file. */
  place?: { path: string; line: number | null; hunk: string };
};

export type MergeMethod = "merge" | "squash" | "rebase";

export type MergeOutcome =
  | { status: "merged"; commit: string }
  /** `moved`: the branch is no longer at the commit that was given. `try_again`: the forge is still checking. */
  | { status: "moved" | "try_again" | "refused"; reason: string };

export type Issue = {
  /** Unique on its forge. */
  id: number;
  number: number;
  url: string;
  title: string;
  body: string;
  /** Whether the person who last added the label may write to the repository, and no outsider can have changed the text since. */
  labelerMayWrite: boolean;
};

/** Where a pull request stands, for its card. */
export const pullStatuses = {
  open: "Open",
  draft: "Draft",
  checks_running: "Checks running",
  checks_failed: "Checks failed",
  changes_requested: "Changes requested",
  conflict: "Has conflicts",
  merged: "Merged",
  closed: "Closed",
};

export type PullStatus = keyof typeof pullStatuses;
