"use client";

import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { FileDiff } from "lucide-react";
import { type ReactNode, useCallback, useState } from "react";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { counted } from "@/server/text/counted.ts";
import { nameOf } from "../cards/name-of";
import { alone, trpc, whenShown } from "../client/api";
import { drafts, useDrafts } from "../client/draft";
import { draftName } from "../client/draft-name";
import { Dialog } from "../ui/dialog";
import { loadLater } from "../ui/load-later";
import { ChangeCounts } from "./change-counts";
import { type Comment, isWritten } from "./comments";

const PreviewButton = loadLater(async () => (await import("../cards/preview-button")).PreviewButton);
const Review = loadLater(async () => (await import("./review")).Review);

type Props = {
  flowRun: FlowRunSummary;
  className?: string;
  /** Shown below the line, if anything has changed. */
  children?: ReactNode;
};

/** A line that says what a flow run has changed, and opens the review. It asks nothing until it is on screen. */
export function CardChanges({ flowRun, className, children }: Props) {
  const [seen, setSeen] = useState(false);
  const [open, setOpen] = useState(false);
  const [round, setRound] = useState<number | null>(null);
  const watch = useCallback((element: Element | null) => {
    const observer = new IntersectionObserver((entries) => setSeen(entries.some((it) => it.isIntersecting)));
    if (element?.parentElement) observer.observe(element.parentElement);
    return () => observer.disconnect();
  }, []);
  const { data: totals } = useQuery(
    trpc.workspaces.totals.queryOptions(
      { id: flowRun.id, as_of: flowRun.needs_you?.wait_id },
      {
        // With cached totals nothing is watched, but the flow run may have changed more since.
        enabled: ({ state }) => seen || state.data !== undefined,
        ...whenShown,
        // So that git holds up nothing else that the board asks for.
        trpc: alone,
      },
    ),
  );
  const unsent = useDrafts(() => drafts.get<Comment[]>(draftName("comments", flowRun)))?.filter(
    isWritten,
  ).length;
  if (!totals?.files) return seen ? null : <span hidden ref={watch} />;
  return (
    <>
      <div className={clsx("flex flex-wrap items-center gap-x-3", className)}>
        <button
          type="button"
          aria-haspopup="dialog"
          data-key="v"
          onClick={() => setOpen(true)}
          className="relative flex min-h-6 flex-wrap items-center gap-x-1.5 self-start rounded text-xs text-muted hover:text-ink touch:min-h-11"
        >
          <FileDiff className="size-3.5" />
          <ChangeCounts {...totals} />{" "}
          <span className="link">{children ? "Review and comment" : "Review"}</span>{" "}
          {unsent ? <span className="text-warning">{counted(unsent, "comment")} not sent</span> : null}
        </button>
        <PreviewButton small flowRun={flowRun} />
      </div>
      {!open && children}
      <Dialog open={open} wide title={`Changes of ${nameOf(flowRun)}`} onClose={() => setOpen(false)}>
        <Review flowRun={flowRun} round={round} onRound={setRound} />
      </Dialog>
    </>
  );
}
