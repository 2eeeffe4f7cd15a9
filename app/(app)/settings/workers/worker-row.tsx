"use client";

import { useMutation } from "@tanstack/react-query";
import { Pencil } from "lucide-react";
import { useState } from "react";
import { trpc } from "@/app/client/api";
import { changedFields } from "@/app/client/edits";
import { useMe } from "@/app/client/me";
import { Badge } from "@/app/ui/badge";
import { Button } from "@/app/ui/button";
import { Field, Input } from "@/app/ui/field";
import { RelativeTime } from "@/app/ui/relative-time";
import { Row, RowButton } from "@/app/ui/rows";
import { counted } from "@/server/text/counted.ts";
import { LabelsDialog } from "./labels-dialog";
import { showWorkers, type Workers } from "./workers";

type Props = { worker: Workers["items"][number] };

export function WorkerRow({ worker }: Props) {
  const { isAdmin } = useMe();
  const { name, state, labels, running, slots, flow_runs, seen_at } = worker;
  return (
    <Row
      title={
        <>
          {name} <StateBadge worker={worker} />
        </>
      }
      detail={
        <>
          <p>
            {state === "live" ? (
              `${running} of ${slots} slots in use`
            ) : (
              <>
                Last seen <RelativeTime at={seen_at} />
              </>
            )}
          </p>
          {flow_runs > 0 && <p>Holds {counted(flow_runs, "flow run")}</p>}
          {labels.length > 0 && <p>Labels: {labels.join(", ")}</p>}
        </>
      }
    >
      {isAdmin && <Controls worker={worker} />}
    </Row>
  );
}

function StateBadge({ worker: { state, draining, flow_runs } }: Props) {
  if (state === "lost") return <Badge tone="danger">Lost</Badge>;
  if (state === "stopped") return <Badge>Stopped</Badge>;
  if (draining) return <Badge tone="warning">{flow_runs > 0 ? "Draining" : "Drained"}</Badge>;
  return <Badge tone="success">Live</Badge>;
}

function Controls({ worker }: Props) {
  const { id, name, state, draining } = worker;
  const [editing, setEditing] = useState(false);
  const drain = useMutation(trpc.workers.change.mutationOptions({ onSuccess: showWorkers }));
  const forget = useMutation(trpc.workers.forget.mutationOptions({ onSuccess: showWorkers }));
  const verb = draining ? "Resume" : "Drain";
  return (
    <>
      <RowButton verb="Edit" name={name} onClick={() => setEditing(true)}>
        <Pencil />
      </RowButton>
      {state === "live" ? (
        <Button
          className="min-w-20!"
          aria-label={`${verb} ${name}`}
          busy={drain.isPending}
          onClick={() => drain.mutate({ id, draining: !draining })}
        >
          {verb}
        </Button>
      ) : (
        <Button
          className="min-w-20!"
          aria-label={`Forget ${name}`}
          busy={forget.isPending}
          onClick={() => forget.mutate({ id })}
        >
          Forget
        </Button>
      )}
      {editing && <EditDialog worker={worker} onClose={() => setEditing(false)} />}
    </>
  );
}

function EditDialog({ worker: { id, name, labels, concurrency }, onClose }: Props & { onClose(): void }) {
  const [opened] = useState({ labels, concurrency });
  const [limit, setLimit] = useState(String(concurrency ?? ""));
  const change = useMutation(
    trpc.workers.change.mutationOptions({ onSuccess: showWorkers, meta: { inlineError: true } }),
  );
  return (
    <LabelsDialog
      title={`Edit ${name}`}
      hint="What this machine has that some projects need."
      labels={labels}
      saving={change}
      onSave={(labels) => {
        const changed = changedFields(opened, { labels, concurrency: limit ? Number(limit) : null });
        change.mutate({ id, ...changed }, { onSuccess: onClose });
      }}
      onClose={onClose}
    >
      <Field label="Slots" hint="Agent and command runs at once. Leave it empty to follow its config.yaml.">
        <Input
          type="number"
          min={1}
          max={1000}
          value={limit}
          onChange={(event) => setLimit(event.target.value)}
        />
      </Field>
    </LabelsDialog>
  );
}
