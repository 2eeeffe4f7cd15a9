import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { Badge } from "./badge";
import { StatusIcon } from "./status-icon";

export const statusLooks = {
  backlog: { label: "Backlog", tone: "neutral", icon: "backlog" },
  running: { label: "Running", tone: "neutral", icon: "running" },
  waiting: { label: "Needs you", tone: "accent", icon: "needs_you" },
  done: { label: "Done", tone: "success", icon: "done" },
  failed: { label: "Failed", tone: "danger", icon: "failed" },
  stopped: { label: "Stopped", tone: "neutral", icon: "stopped" },
} as const;
const queued = { label: "Queued", tone: "neutral", icon: "queued" } as const;
const settingUp = { ...statusLooks.running, label: "Setting up" } as const;
const inReview = { label: "In review", tone: "neutral", icon: "in_review" } as const;
const paused = { label: "Paused", tone: "warning", icon: "queued" } as const;

export function StatusBadge({ flowRun }: { flowRun: Pick<FlowRunSummary, "status" | "lane" | "run"> }) {
  const { status, lane, run } = flowRun;
  const { label, tone, icon } = run?.setting_up
    ? settingUp
    : lane === "in_review"
      ? inReview
      : lane !== "queued"
        ? statusLooks[status]
        : run?.paused
          ? paused
          : queued;
  return (
    <Badge tone={tone}>
      <StatusIcon status={icon} />
      {label}
    </Badge>
  );
}
