import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { trpc } from "@/app/client/api";
import { Dialog } from "@/app/ui/dialog";
import { Checkbox, Field, Input } from "@/app/ui/field";
import { FlowRunLink } from "@/app/ui/flow-run-link";
import { type FieldText, FormDialog } from "@/app/ui/form-dialog";
import { verdictWords } from "@/server/improve/replay/summary.ts";
import { counted } from "@/server/text/counted.ts";
import type { Replays } from "./flow-file";

type Props = { project?: number; name: string; source: string; replays: Replays; onClose(): void };

export function TrialDialog({ replays, onClose, ...version }: Props) {
  const [chosen, setChosen] = useState(replays.slice(0, 1).map(({ flow_run_id }) => flow_run_id));
  const trial = useMutation(trpc.replay.trial.mutationOptions({ meta: { inlineError: true } }));

  if (trial.data) {
    return (
      <Dialog
        title="The trial has started"
        description="Its flow runs are on the board, like any others."
        onClose={onClose}
      >
        <ul>
          {trial.data.items.map(({ of, id }) => (
            <li key={id}>
              <FlowRunLink id={id} /> repeats #{of}
            </li>
          ))}
        </ul>
      </Dialog>
    );
  }
  function start(field: FieldText) {
    const budget = { usd: Number(field("usd")), minutes: Number(field("minutes")) };
    trial.mutate({ ...version, flow_runs: chosen, budget });
  }
  return (
    <FormDialog
      title="Start a live trial"
      description="Agents and commands run for real on past inputs, in throwaway worktrees. Nothing is pushed."
      action={`Try ${counted(chosen.length, "input")}`}
      saving={trial}
      disabled={chosen.length === 0}
      onSubmit={start}
      onClose={onClose}
    >
      <fieldset>
        <legend className="mb-1 font-medium">Inputs to try</legend>
        {replays.map(({ flow_run_id: id, recorded, verdict }) => (
          <Checkbox
            key={id}
            checked={chosen.includes(id)}
            onChange={({ target }) =>
              setChosen(target.checked ? [...chosen, id] : chosen.filter((each) => each !== id))
            }
            label={
              <>
                #{id}{" "}
                <span className="text-muted">
                  ended as {recorded.status}; {verdictWords[verdict]}
                </span>
              </>
            }
          />
        ))}
      </fieldset>
      <div className="grid grid-cols-2 gap-3">
        <Field label="Dollars in all">
          <Input
            name="usd"
            type="number"
            inputMode="decimal"
            required
            min="0.01"
            step="any"
            defaultValue={5}
          />
        </Field>
        <Field label="Minutes of work in all">
          <Input
            name="minutes"
            type="number"
            inputMode="decimal"
            required
            min="1"
            step="any"
            defaultValue={60}
          />
        </Field>
      </div>
    </FormDialog>
  );
}
