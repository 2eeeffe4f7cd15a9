import {
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleEllipsis,
  CirclePlay,
  CircleSlash,
  CircleX,
  LoaderCircle,
} from "lucide-react";

const icons = {
  backlog: [CircleDashed, "text-muted"],
  queued: [CircleDashed, "text-muted"],
  running: [CirclePlay, "text-muted"],
  working: [LoaderCircle, "[animation-duration:2s]! motion-safe:animate-spin"],
  needs_you: [CircleDot, "text-accent"],
  in_review: [CircleEllipsis, "text-muted"],
  ended: [CircleCheck, "text-muted"],
  done: [CircleCheck, "text-success"],
  failed: [CircleX, "text-danger"],
  stuck: [CircleAlert, "text-warning"],
  stopped: [CircleSlash, "text-muted"],
} as const;

export function StatusIcon({ status }: { status: keyof typeof icons }) {
  const [Icon, colour] = icons[status];
  return <Icon className={`size-3.5 shrink-0 ${colour}`} />;
}
