"use client";

import { useMutation } from "@tanstack/react-query";
import { GitFork } from "lucide-react";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { trpc } from "../client/api";
import { useMe } from "../client/me";
import { Button } from "../ui/button";
import { Checkbox } from "../ui/field";
import { FormDialog } from "../ui/form-dialog";

/** `runId` is one of the step's runs, or an `ask` step's wait. Default: the last. */
type Props = {
  flowRunId: number;
  step: string;
  runId?: number;
  /** The wait of a flow run that failed on its copy of a file that has been fixed since. */
  failedWait?: number;
};

export function RunAgainFromStep(props: Props) {
  const [open, setOpen] = useState(false);
  if (!useMe().canAct) return null;
  return (
    <>
      <Button onClick={() => setOpen(true)}>
        <GitFork /> {props.failedWait ? "Run again on the new file" : "Run again from this step"}
      </Button>
      {open && <ForkDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

function ForkDialog({ flowRunId, step, runId, failedWait, onClose }: Props & { onClose(): void }) {
  const router = useRouter();
  const [current, setCurrent] = useState(failedWait !== undefined);
  const [replacing, setReplacing] = useState(failedWait !== undefined);
  const stop = useMutation(trpc.waits.stop.mutationOptions());
  const fork = useMutation(
    trpc.replay.fork.mutationOptions({
      meta: { inlineError: true },
      onSuccess({ id }) {
        if (replacing) stop.mutate({ id: flowRunId, wait_id: failedWait });
        router.push(`/flow-runs/${id}`);
      },
    }),
  );
  return (
    <FormDialog
      action="Run again"
      saving={{ error: fork.error, isPending: fork.isPending || fork.isSuccess }}
      onSubmit={() => fork.mutate({ id: flowRunId, step, run_id: runId, current })}
      title={`Run again from ${step}?`}
      description={`A new flow run starts at this step, with the results that #${flowRunId} had then. In a git repository it gets a worktree with the files of that moment, except those that git ignores, such as a build's output. Elsewhere it works in the folder as it is now.`}
      onClose={onClose}
    >
      <Checkbox
        label="Use the flow's file as it is now"
        checked={current}
        onChange={({ target }) => setCurrent(target.checked)}
      />
      {failedWait && (
        <Checkbox
          label={`Stop #${flowRunId}`}
          checked={replacing}
          onChange={({ target }) => setReplacing(target.checked)}
        />
      )}
    </FormDialog>
  );
}
