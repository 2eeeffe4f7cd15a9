import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { counted } from "@/server/text/counted.ts";
import { nextTimeOfDay } from "@/server/text/time-of-day.ts";
import { trpc } from "../client/api";
import { refresh } from "../client/live";
import { useProjects } from "../client/projects";
import { Field, Input } from "../ui/field";
import { FormDialog } from "../ui/form-dialog";
import { formatDateTime, formatTime } from "../ui/format";
import { toast } from "../ui/toast";

export function StartAllDialog({ project, onClose }: { project?: number; onClose(): void }) {
  const projects = useProjects().data?.items ?? [];
  const name = projects.find(({ id }) => id === project)?.name;
  const [time, setTime] = useState("");
  const at = nextTimeOfDay(time)?.toISOString();
  const saving = useMutation(
    trpc.backlog.startAll.mutationOptions({
      meta: { inlineError: true },
      onSuccess({ ids }) {
        const count = counted(ids.length, "flow run");
        toast(
          ids.length === 0
            ? "Nothing was held"
            : at
              ? `${count} will start at ${formatTime(at)}`
              : `Started ${count}`,
        );
        void refresh(trpc.board.pathKey());
        onClose();
      },
    }),
  );
  const where = name ? ` in ${name}` : projects.length > 1 ? " in all projects" : "";
  return (
    <FormDialog
      title="Start all"
      description={`Releases every held flow run${where}. Each begins once its prerequisites are ready.`}
      action={at ? `Start at ${formatTime(at)}` : "Start now"}
      saving={saving}
      onSubmit={() => saving.mutate({ project, at })}
      onClose={onClose}
    >
      <Field label="Time" hint={at ? formatDateTime(at) : "Leave it empty to start now."}>
        <Input
          type="time"
          className="max-w-40"
          value={time}
          onChange={({ target }) => setTime(target.value)}
        />
      </Field>
    </FormDialog>
  );
}
