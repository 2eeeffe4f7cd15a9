import type { ReactNode } from "react";
import { formatTime } from "@/app/ui/format";

/** The look of what a person wrote. */
export const bubbleClass = "w-fit max-w-full rounded-lg bg-ink/7 px-3 py-2";

/** One entry of the timeline, with its mark on the line. */
export function HistoryRow({ mark, children }: { mark: ReactNode; children: ReactNode }) {
  return (
    <li className="group/row relative flex gap-2 md:gap-3">
      <span className="absolute top-3 -bottom-3 left-2.5 w-px -translate-x-1/2 bg-line group-last/row:hidden" />
      <span className="relative mt-1.5 flex h-6 w-5 shrink-0 items-center justify-center bg-canvas touch:mt-2.5 [&_svg]:size-3.5">
        {mark}
      </span>
      <div className="min-w-0 flex-1">{children}</div>
    </li>
  );
}

export function Time({ at }: { at: string }) {
  return (
    <time
      dateTime={at}
      title={new Date(at).toLocaleString()}
      className="shrink-0 text-xs text-muted tabular-nums"
    >
      {formatTime(at)}
    </time>
  );
}
