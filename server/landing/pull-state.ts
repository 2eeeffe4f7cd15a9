import { hash } from "node:crypto";
import { countMerge } from "../flow-runs/merges.ts";
import type { Connection } from "../forges/connect.ts";
import { orMissing } from "../forges/forge-error.ts";
import type { Check, Feedback, PullState, PullStatus } from "../forges/replies.ts";
import type { Core } from "../store/core.ts";
import { updateWorkspace, type Workspace } from "../workspace/workspace.ts";

const UNKNOWN_MS = 30_000;

/** A pull request as it stands. `feedback` is only that of people who may write to the repository. */
export type Look = {
  pull: PullState;
  checks: Check[];
  feedback: Feedback[];
  status: PullStatus;
  /** The reviewers whose request for changes still stands. */
  objectors: string[];
  /** Differs whenever anything above does. */
  fingerprint: string;
  /** It has checks, or its base has, so a commit without any may be too new to have them. */
  expectsChecks: boolean;
};

/** Reads the workspace's pull request, and stores where it stands. */
export async function lookAtPull(
  core: Core,
  { kind, api }: Connection,
  workspace: Workspace,
  number: number,
): Promise<Look> {
  const pull = await kind.readPull(api, number);
  const isOpen = pull.state === "open";
  const checks = isOpen ? await kind.readChecks(api, pull.commit) : [];
  const feedback = isOpen ? (await kind.readFeedback(api, number)).filter((each) => each.authorMayWrite) : [];
  const base = isOpen && checks.length === 0 && pull.baseCommit;
  const expected = base ? await orMissing(kind.readChecks(api, base)) : checks;
  const verdicts = new Map(
    feedback.filter(({ verdict }) => verdict).map((each) => [each.author, each.verdict]),
  );
  const objectors = [...verdicts]
    .filter(([, verdict]) => verdict === "changes_requested")
    .map(([who]) => who);
  const facts = [
    [pull.state, pull.commit, pull.base, pull.draft, pull.mergeability],
    checks.map(({ name, state }) => `${name} ${state}`).sort(),
    feedback.map(({ id, verdict }) => [id, verdict]),
  ];
  const fingerprint = hash("sha256", JSON.stringify(facts), "base64url").slice(0, 16);
  // Gitea reports a conflict only as "cannot merge", which it also reports for a moment after a push.
  const isStuck =
    isOpen &&
    pull.mergeability === "unknown" &&
    fingerprint === workspace.pullNews &&
    (workspace.pullStatus === "conflict" || Date.now() - Number(workspace.pullNewsAt) > UNKNOWN_MS);
  const look: Look = {
    pull,
    checks,
    feedback,
    objectors,
    fingerprint,
    expectsChecks: Boolean(expected?.length),
    status: isStuck ? "conflict" : statusOf(pull, checks, objectors),
  };
  await remember(core, workspace, look);
  return look;
}

function statusOf(pull: PullState, checks: Check[], objectors: string[]): PullStatus {
  if (pull.state !== "open") return pull.state;
  if (pull.mergeability === "conflict") return "conflict";
  if (checks.some(({ state }) => state === "failed")) return "checks_failed";
  if (objectors.length > 0) return "changes_requested";
  if (checks.some(({ state }) => state === "pending")) return "checks_running";
  return pull.draft ? "draft" : "open";
}

async function remember(core: Core, workspace: Workspace, { pull, status, fingerprint }: Look) {
  const { flowRunId, pullStatus, pullNews, pushedCommit } = workspace;
  if (fingerprint === pullNews && status === pullStatus) return;
  if (pull.state === "merged") {
    // One that an earlier version opened may have been merged long ago. Any other merge is news as of now.
    const at = pullStatus === null && pull.mergedAt ? new Date(pull.mergedAt) : undefined;
    await countMerge(core, flowRunId, workspace.pullUrl ?? pull.url, at);
  }
  await updateWorkspace(core, workspace, {
    pullStatus: status,
    pullNews: fingerprint,
    pullNewsAt: new Date(),
    ...(pull.state !== "open" && { pullDueAt: null }),
    ...(pull.state === "merged" && { merged: pull.mergeCommit ?? pull.commit, mergedWork: pushedCommit }),
  });
  if (status !== pullStatus)
    core.signals.publish({ type: "flow_runs", ids: [flowRunId], waits: true, acted: [] });
}
