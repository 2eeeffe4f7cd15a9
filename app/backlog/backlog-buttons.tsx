import { useMutation } from "@tanstack/react-query";
import { Pencil } from "lucide-react";
import { useState } from "react";
import { createPortal } from "react-dom";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { trpc } from "../client/api";
import { refreshFlowRun } from "../client/flow-run";
import { useMe } from "../client/me";
import { Button, type ButtonProps } from "../ui/button";
import { loadLater } from "../ui/load-later";

const EditDialog = loadLater(async () => (await import("./edit-dialog")).EditDialog);

type Props = ButtonProps & { flowRun: FlowRunSummary };

/** Start for a held flow run, and Hold for one that would begin by itself. */
export function HoldButtons({ flowRun: { id, backlog }, ...look }: Props) {
  const { canAct } = useMe();
  const options = { onSettled: () => refreshFlowRun(id) };
  const start = useMutation(trpc.backlog.start.mutationOptions(options));
  const hold = useMutation(trpc.backlog.hold.mutationOptions(options));
  if (!canAct || !backlog) return null;
  return (
    <>
      {backlog.held && (
        <Button busy={start.isPending} onClick={() => start.mutate({ id })} {...look}>
          Start
        </Button>
      )}
      {(!backlog.held || backlog.starts_at) && (
        <Button busy={hold.isPending} onClick={() => hold.mutate({ id })} {...look}>
          Hold
        </Button>
      )}
    </>
  );
}

export function EditButton({ flowRun, ...look }: Props) {
  const { canAct } = useMe();
  const [open, setOpen] = useState(false);
  if (!canAct) return null;
  return (
    <>
      <Button square aria-label="Edit" title="Edit" data-key="e" onClick={() => setOpen(true)} {...look}>
        <Pencil />
      </Button>
      {/* Inside a card that can be dragged, text could not be selected. */}
      {open && createPortal(<EditDialog flowRun={flowRun} onClose={() => setOpen(false)} />, document.body)}
    </>
  );
}
