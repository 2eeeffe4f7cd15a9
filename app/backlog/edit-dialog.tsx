import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import type { Flow } from "@/server/flows/flow.ts";
import { limits } from "@/server/limits.ts";
import { nameOf } from "../cards/name-of";
import { trpc } from "../client/api";
import { useDraft } from "../client/draft";
import { draftName } from "../client/draft-name";
import { refreshFlowRun } from "../client/flow-run";
import { ArgumentFields } from "../launcher/argument-fields";
import { readArguments, type Texts, textsBesideDefaults } from "../launcher/argument-texts";
import { Button } from "../ui/button";
import { Field, Input } from "../ui/field";
import { FormDialog } from "../ui/form-dialog";
import { AfterField } from "./after-field";
import { hasNotBegun } from "./has-not-begun";

type Props = { flowRun: FlowRunSummary; onClose(): void };

/** Once a flow run has begun, only its title can change. */
export function EditDialog({ flowRun, onClose }: Props) {
  const flow = useQuery(trpc.flowRuns.overview.queryOptions({ id: flowRun.id })).data?.definition;
  return flow && <EditForm flowRun={flowRun} declared={flow.args} onClose={onClose} />;
}

function EditForm({ flowRun, declared, onClose }: Props & { declared: Flow["args"] }) {
  const { id } = flowRun;
  const [first] = useState(flowRun);
  // No argument's name starts with an underscore.
  const saved: Texts = { ...textsBesideDefaults(declared, flowRun.args), _title: flowRun.title };
  // Only what was changed is kept. Null stands for an argument that was put back to its default.
  const [draft, setDraft] = useDraft<{ fields: Record<string, string | null> }>(draftName("edit", flowRun));
  const merged = Object.entries({ ...saved, ...draft?.fields });
  const texts = Object.fromEntries(merged.filter(([, text]) => text !== null)) as Texts;
  function setTexts(next: Texts) {
    const changed = Object.keys({ ...saved, ...next }).filter((name) => next[name] !== saved[name]);
    const fields = Object.fromEntries(changed.map((name) => [name, next[name] ?? null]));
    setDraft(changed.length > 0 ? { fields } : null);
  }
  const [after, setAfter] = useState(first.after);
  const { args, errors } = readArguments(declared, texts);
  const saving = useMutation(
    trpc.backlog.edit.mutationOptions({
      meta: { inlineError: true },
      onSuccess() {
        setDraft(null);
        refreshFlowRun(id);
        onClose();
      },
    }),
  );

  /** It sends only what was changed, so that a default title goes on following the arguments. */
  function save(title: string) {
    if (Object.keys(errors).length > 0) return;
    const changed = Object.keys(declared).filter((name) => Object.hasOwn(draft?.fields ?? {}, name));
    const edit = {
      ...(title !== saved._title && { title: title || null }),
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
      also={
        draft && (
          <Button variant="ghost" className="mr-auto" onClick={() => setDraft(null)}>
            Discard changes
          </Button>
        )
      }
    >
      <Field label="Title" hint="Leave it empty for the first line of the main argument.">
        <Input
          name="title"
          maxLength={limits.title}
          value={texts._title}
          onChange={({ target }) => setTexts({ ...texts, _title: target.value })}
        />
      </Field>
      {hasNotBegun(first) && (
        <>
          <ArgumentFields declared={declared} texts={texts} errors={errors} onChange={setTexts} />
          <AfterField projectId={flowRun.project_id} ownId={id} value={after} onChange={setAfter} />
        </>
      )}
    </FormDialog>
  );
}
