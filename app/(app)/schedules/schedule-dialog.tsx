import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, type Inputs, type Outputs, queryClient, trpc } from "@/app/client/api";
import { reread, withEdits } from "@/app/client/edits";
import { ArgumentFields } from "@/app/launcher/argument-fields";
import { readArguments, type Texts, textsOf } from "@/app/launcher/argument-texts";
import { FlowChoice, useFlowChoice } from "@/app/launcher/flow-choice";
import { TriggerDialog } from "@/app/triggers/trigger-dialog";
import { Checkbox } from "@/app/ui/field";
import { TimingFields } from "./timing";

export type Schedule = Outputs["schedules"]["list"]["items"][number];

export const refreshSchedules = () => queryClient.invalidateQueries(trpc.schedules.list.queryFilter());

type Fields = Inputs["schedules"]["create"];

function fieldsOf({ name, cron, time_zone, project_id, flow, args, overlap }: Schedule): Fields {
  return { name, cron, time_zone, project: project_id, flow, args, overlap };
}

async function update(saved: Schedule, edited: Fields) {
  const latest = await reread(api.schedules.list.query({}), saved);
  const fields = withEdits(fieldsOf(saved), edited, fieldsOf(latest));
  return api.schedules.update.mutate({ ...fields, id: saved.id });
}

export function ScheduleDialog({ saved, onClose }: { saved?: Schedule; onClose(): void }) {
  const choice = useFlowChoice(saved);
  const [timing, setTiming] = useState({
    cron: saved?.cron ?? "0 9 * * MON-FRI",
    time_zone: saved?.time_zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
  });
  const [overlap, setOverlap] = useState(saved?.overlap ?? false);
  const [typed, setTyped] = useState<{ flow?: string; texts?: Texts }>({});
  const [tried, setTried] = useState(false);
  const saving = useMutation({
    mutationFn: (fields: Fields) => (saved ? update(saved, fields) : api.schedules.create.mutate(fields)),
    onSuccess: () => refreshSchedules().then(onClose),
    meta: { inlineError: true },
  });

  const flow = choice.flow?.name;
  const declared = choice.flow?.args ?? {};
  const savedTexts = saved && saved.flow === flow ? textsOf(declared, saved.args) : {};
  const texts = (typed.flow === flow && typed.texts) || savedTexts;
  const { args, errors } = readArguments(declared, texts);

  function save(name: string) {
    setTried(true);
    if (flow && Object.keys(errors).length === 0)
      saving.mutate({ name, ...timing, project: choice.project?.id, flow, args, overlap });
  }

  return (
    <TriggerDialog noun="schedule" saved={saved} saving={saving} onSave={save} onClose={onClose}>
      <TimingFields timing={timing} onChange={setTiming} />
      <FlowChoice {...choice} />
      <ArgumentFields
        declared={declared}
        texts={texts}
        errors={tried ? errors : {}}
        onChange={(texts) => setTyped({ flow, texts })}
      />
      <Checkbox
        label="Skip a slot while the last flow run is still open"
        checked={!overlap}
        onChange={({ target }) => setOverlap(!target.checked)}
      />
    </TriggerDialog>
  );
}
