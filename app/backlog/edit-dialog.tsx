import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import type { Flow } from "@/server/flows/flow.ts";
import { limits } from "@/server/limits.ts";
import { nameOf } from "../cards/words";
import { trpc } from "../client/api";
import { refreshFlowRun } from "../client/flow-run";
import { ArgumentFields } from "../launcher/argument-fields";
import { readArguments, textsBesideDefaults } from "../launcher/argument-texts";
import { Field, Input } from "../ui/field";
import { FormDialog } from "../ui/form-dialog";
import { AfterField } from "./after-field";

type Props = { flowRun: FlowRunSummary; onClose(): void };

const isEditable = ({ backlog, needs_you }: FlowRunSummary) =>
  backlog !== null || needs_you?.cause === "prerequisite";

/** Once a flow run has begun, only its title can change. */
export function EditDialog({ flowRun, onClose }: Props) {
  const flow = useQuery(trpc.flowRuns.overview.queryOptions({ id: flowRun.id })).data?.definition;
  return flow && <EditForm flowRun={flowRun} declared={flow.args} onClose={onClose} />;
}

function EditForm({ flowRun, declared, onClose }: Props & { declared: Flow["args"] }) {
  const { id } = flowRun;
  const [first] = useState({ ...flowRun, texts: textsBesideDefaults(declared, flowRun.args) });
  const [texts, setTexts] = useState(first.texts);
  const [after, setAfter] = useState(first.after);
  const { args, errors } = readArguments(declared, texts);
  const saving = useMutation(
    trpc.backlog.edit.mutationOptions({
      meta: { inlineError: true },
      onSuccess() {
        refreshFlowRun(id);
        onClose();
      },
    }),
  );

  /** It sends only what was changed, so that a default title goes on following the arguments. */
  function save(title: string) {
    if (Object.keys(errors).length > 0) return;
    const changed = Object.keys(declared).filter((name) => texts[name] !== first.texts[name]);
    const edit = {
      ...(title !== first.title && { title: title || null }),
      ...(changed.length > 0 && {
        args: Object.fromEntries(changed.map((name) => [name, args[name] ?? null])),
      }),
      ...(after !== first.after && { after }),
    };
    if (Object.keys(edit).length > 0) saving.mutate({ id, ...edit });
    else onClose();
  }

  return (
    <FormDialog
      title={`Edit ${nameOf(flowRun)}`}
      action="Save"
      saving={saving}
      onSubmit={(field) => save(field("title"))}
      onClose={onClose}
    >
      <Field label="Title" hint="Leave it empty for the first line of the main argument.">
        <Input name="title" maxLength={limits.title} defaultValue={first.title} />
      </Field>
      {isEditable(first) && (
        <>
          <ArgumentFields declared={declared} texts={texts} errors={errors} onChange={setTexts} />
          <AfterField projectId={flowRun.project_id} ownId={id} value={after} onChange={setAfter} />
        </>
      )}
    </FormDialog>
  );
}
