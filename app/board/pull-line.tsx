import { GitMerge, GitPullRequest } from "lucide-react";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { type PullStatus, pullStatuses } from "@/server/forges/replies.ts";

const tones: Partial<Record<PullStatus, string>> = {
  checks_failed: "text-danger",
  conflict: "text-danger",
  changes_requested: "text-warning",
  merged: "text-success",
};

/** A card's pull request, and where it stands on the forge. */
export function PullLine({ number, url, status }: NonNullable<FlowRunSummary["pull_request"]>) {
  const Icon = status === "merged" ? GitMerge : GitPullRequest;
  return (
    <p className="flex flex-wrap items-center gap-x-1.5 text-xs text-muted">
      <Icon className="size-3.5 shrink-0" />
      <a
        href={url}
        target="_blank"
        rel="noopener noreferrer"
        className="link relative flex min-h-6 items-center touch:min-h-11"
      >
        Pull request #{number}
      </a>{" "}
      {status && <span className={tones[status]}>{pullStatuses[status]}</span>}
    </p>
  );
}
