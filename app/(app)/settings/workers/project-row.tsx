"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { trpc } from "@/app/client/api";
import { withEdits } from "@/app/client/edits";
import { useMe } from "@/app/client/me";
import { Button } from "@/app/ui/button";
import { Row } from "@/app/ui/rows";
import { LabelsDialog } from "./labels-dialog";
import { showWorkers, type Workers } from "./workers";

export function ProjectRow({
  project: { id, name, labels, workers },
}: {
  project: Workers["projects"][number];
}) {
  const { isAdmin } = useMe();
  const [editing, setEditing] = useState<string[] | null>(null);
  const change = useMutation(
    trpc.workers.requireLabels.mutationOptions({ onSuccess: showWorkers, meta: { inlineError: true } }),
  );
  function close() {
    change.reset();
    setEditing(null);
  }
  return (
    <Row
      title={name}
      detail={
        <>
          {labels.length > 0 && <p>Needs a worker with: {labels.join(", ")}</p>}
          {workers.length > 0 ? (
            <p>Runs on {workers.join(", ")}</p>
          ) : (
            <p className="text-warning">No worker can take it, so its new flow runs stay queued.</p>
          )}
        </>
      }
    >
      {isAdmin && (
        <Button aria-label={`Labels of ${name}`} onClick={() => setEditing(labels)}>
          Labels
        </Button>
      )}
      {editing && (
        <LabelsDialog
          title={`Labels of ${name}`}
          hint="Only a worker with all of these takes its new flow runs."
          labels={editing}
          saving={change}
          onSave={(typed) =>
            change.mutate(withEdits({ id, labels: editing }, { id, labels: typed }, { id, labels }), {
              onSuccess: close,
            })
          }
          onClose={close}
        />
      )}
    </Row>
  );
}
