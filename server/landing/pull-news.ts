import { type OperationContext, StillWaiting } from "../flow-runs/operation.ts";
import type { Check, Feedback } from "../forges/replies.ts";
import { withoutMiddle } from "../text/shorten.ts";
import { updateWorkspace, type Workspace } from "../workspace/workspace.ts";
import type { Look } from "./pull-state.ts";

const LOG_LENGTH = 6000;
const COMMENT_LENGTH = 8000;
const MAX_LOGS = 5;
/** How long a new commit's checks get to show up, before it counts as having none. */
const FIRST_CHECKS_MS = 30_000;
/** The same, where the base or an earlier commit had checks. */
const KNOWN_CHECKS_MS = 60_000;
/** Branch protection can change with no sign on the pull request. */
const LONGEST_WAIT_MS = 60 * 60_000;

export type News = { status: "checks_failed" | "changes_requested" | "conflict"; feedback: string };

/** `told` has the run that reported each piece of news. `since` is when `commit` was first seen as the head. */
type Seen = { told: Record<string, number>; commit?: string; since: number; hadChecks?: boolean };

/** Decides what is new on a pull request, for one run of a step. Each thing is reported once. */
export class PullNews {
  readonly #context: OperationContext;
  readonly #workspace: Workspace;
  readonly #look: Look;
  readonly #seen: Seen;
  /** A run that was cut off reports its news again. */
  readonly #run: number;

  constructor(context: OperationContext, workspace: Workspace, look: Look) {
    this.#context = context;
    this.#workspace = workspace;
    this.#look = look;
    this.#run = context.flowRun.state.run?.resumes ?? context.runId;
    const seen: Seen = JSON.parse(workspace.pullSeen ?? '{"told":{}}');
    if (seen.commit !== look.pull.commit)
      Object.assign(seen, { commit: look.pull.commit, since: Date.now() });
    this.#seen = { ...seen, hadChecks: seen.hadChecks || look.expectsChecks };
  }

  /** For how long the pull request has been at its commit. */
  get ageMs(): number {
    return Date.now() - this.#seen.since;
  }

  /** Whether `id` is news. It no longer is once `save` has been called. */
  tell(id: string): boolean {
    this.#seen.told[id] ??= this.#run;
    return this.#seen.told[id] === this.#run;
  }

  save(): Promise<void> {
    return updateWorkspace(this.#context.core, this.#workspace, { pullSeen: JSON.stringify(this.#seen) });
  }

  /** The checks that have failed and the comments that have come since the last report. */
  async unreported(): Promise<News[]> {
    const { pull, checks, feedback } = this.#look;
    const failed = checks.filter(
      ({ name, state }) => state === "failed" && this.tell(`${pull.commit} ${name}`),
    );
    const comments = feedback.filter(({ id, verdict }) => verdict !== "approved" && this.tell(id));
    const news: News[] = comments.map((each) => ({
      status: "changes_requested",
      feedback: describeComment(each),
    }));
    for (const [index, check] of failed.entries())
      news.splice(index, 0, {
        status: "checks_failed",
        feedback: await describeCheck(check, pull.commit, index < MAX_LOGS),
      });
    return news;
  }

  /** What keeps it from being merged, if anything. `forChecks` means that no person is needed. */
  obstacle(): { reason: string; forChecks?: true } | undefined {
    const { pull, checks, objectors } = this.#look;
    const named = (wanted: Check["state"]) =>
      checks.flatMap(({ name, state }) => (state === wanted ? name : [])).join(", ");
    if (named("failed")) return { reason: `Waits for ${named("failed")} to pass.` };
    if (objectors.length > 0) return { reason: `Waits for ${objectors.join(", ")} to approve.` };
    if (pull.draft) return { reason: "Waits while the pull request is a draft." };
    if (named("pending")) return { reason: `Waits for ${named("pending")}.`, forChecks: true };
    if (pull.mergeability === "blocked")
      return { reason: "Waits for the approvals or checks that branch protection requires." };
    return undefined;
  }

  /** How much longer to wait for the first check of this commit. */
  graceMs({ evenWithoutChecks }: { evenWithoutChecks: boolean }): number {
    if (this.#look.checks.length > 0) return 0;
    const grace = this.#seen.hadChecks ? KNOWN_CHECKS_MS : evenWithoutChecks ? FIRST_CHECKS_MS : 0;
    return Math.max(0, grace - this.ageMs);
  }

  /** Waits until the pull request differs from how it is now, and at most `ms`. */
  async wait(reason: string, ms?: number): Promise<never> {
    await this.save();
    return waitForForge(this.#context, this.#workspace, { reason, ms, seen: this.#look.fingerprint });
  }
}

/** `seen` is the fingerprint to wait for a change from. Without it, the first successful poll wakes the step. */
export async function waitForForge(
  { core, flowRun }: OperationContext,
  workspace: Workspace,
  { reason, ms = LONGEST_WAIT_MS, seen }: { reason: string; ms?: number; seen?: string },
): Promise<never> {
  await updateWorkspace(core, workspace, { pullWatcher: flowRun.id, pullDueAt: new Date(Date.now() + 2000) });
  throw new StillWaiting({ for: "forge", reason, seen, until: Date.now() + ms });
}

async function describeCheck(
  { name, summary, url, readLog }: Check,
  commit: string,
  withLog: boolean,
): Promise<string> {
  const log = withLog ? await readLog() : null;
  return [
    `The check "${name}" failed. ${summary}`.trim(),
    `It ran on commit ${commit.slice(0, 12)}.`,
    url,
    log && `Its log ends:\n${log.slice(-LOG_LENGTH)}`,
  ]
    .filter(Boolean)
    .join("\n");
}

function describeComment({ author, text, verdict, place }: Feedback): string {
  const where = place ? ` on ${place.path}${place.line === null ? "" : `:${place.line}`}` : "";
  const lines = place?.hunk.trimEnd().split("\n").slice(-8).join("\n");
  return [
    `${author} ${verdict ? "requested changes" : "commented"}${where}${text ? ":" : "."}`,
    withoutMiddle(text, COMMENT_LENGTH),
    lines && `The lines:\n${lines}`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** One report from all the news, under the status of the first. */
export function joinNews([first, ...rest]: News[]): News | undefined {
  const feedback = first && [first, ...rest].map((each) => each.feedback).join("\n\n");
  return first && { status: first.status, feedback: withoutMiddle(feedback ?? "", 100_000) };
}
