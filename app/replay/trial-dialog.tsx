import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { counted } from "@/server/engine/describe-action.ts";
import { verdictWords } from "@/server/improve/replay/summary.ts";
import { trpc } from "../client/api";
import { Button } from "../ui/button";
import { Dialog, DialogActions } from "../ui/dialog";
import { Checkbox, Field, InlineError, Input } from "../ui/field";
import { FlowRunLink } from "./flow-run-link";
import type { Replays } from "./replay-preview";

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
  function start(form: FormData) {
    const budget = { usd: Number(form.get("usd")), minutes: Number(form.get("minutes")) };
    trial.mutate({ ...version, flow_runs: chosen, budget });
  }
  return (
    <Dialog
      title="Start a live trial"
      description="Agents and commands run for real on past inputs, in throwaway worktrees. Nothing is pushed."
      onClose={onClose}
    >
      <form
        className="flex flex-col gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          if (!trial.isPending) start(new FormData(event.currentTarget));
        }}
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
        <InlineError>{trial.error?.message}</InlineError>
        <DialogActions>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={trial.isPending} disabled={chosen.length === 0}>
            Try {counted(chosen.length, "input")}
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
