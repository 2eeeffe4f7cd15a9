import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { mayHaveAgent } from "@/server/engine/steps.ts";
import { AttachField } from "../attachments/attach-field";
import { useAttachments } from "../attachments/use-attachments";
import { LaunchFields, type Placing } from "../backlog/launch-fields";
import { trpc } from "../client/api";
import { drafts, useDraft } from "../client/draft";
import type { ListedFlow, Project } from "../client/projects";
import { NoAgent } from "../first-run/no-agent";
import { useAgents } from "../first-run/use-agents";
import { Field, Select, Textarea } from "../ui/field";
import { DialogForm } from "../ui/form-dialog";
import { ArgumentFields } from "./argument-fields";
import { readArguments, type Texts, textsBesideDefaults } from "./argument-texts";
import { BaseField } from "./base-field";
import { describeErrors } from "./describe-errors";
import type { Launch } from "./open-launcher";
import { useStart } from "./use-start";

/** The built-in flow behind a one-off task. */
export const TASK = "task";

type Props = { project: Project; flow: ListedFlow; values: Launch["args"]; onClose(): void };

export function LaunchForm({ project, flow, values, onClose }: Props) {
  const ref = useRef<HTMLFormElement>(null);
  // Values that come with the launcher, as from "Run again", must not replace what was typed before.
  const [name] = useState(() => {
    const usual = `launch:${flow.name}`;
    return values && drafts.get(usual) ? `${usual}:${JSON.stringify(values)}` : usual;
  });
  const [draft, setDraft] = useDraft<Texts>(name);
  const [title, setTitle] = useDraft<string>(`${name}:title`);
  const [tries, setTries] = useState(0);
  const [base, setBase] = useState({ projectId: project.id, name: "" });
  const baseName = base.projectId === project.id ? base.name : "";
  const [order, setOrder] = useState<Placing>({});
  const placing = { ...order, title: title ?? undefined };
  const attaching = useAttachments(name);
  const start = useStart(() => {
    attaching.set([]);
    setDraft(null);
    setTitle(null);
    onClose();
  });
  const file = useQuery(trpc.flows.get.queryOptions({ name: flow.name, project: project.id })).data;
  // The demo brings an agent of its own.
  const lacksAgent =
    useAgents().noneReady && !project.demo && file?.definition?.steps.some(({ kind }) => kind === "prompt");
  const hasAgent = file?.definition && mayHaveAgent(file.definition);
  const texts = draft ?? textsBesideDefaults(flow.args, values ?? {});
  const { args, errors } = readArguments(flow.args, texts);
  const fields = {
    texts,
    errors: tries > 0 ? errors : {},
    onChange: setDraft,
  };

  useEffect(() => {
    // Someone who is stepping through the flows with the arrow keys keeps the focus.
    if (tries === 0 && document.activeElement instanceof HTMLSelectElement) return;
    ref.current
      ?.querySelector<HTMLElement>(
        tries > 0 ? "[aria-invalid]" : "textarea, input:not([hidden]), [type=submit]",
      )
      ?.focus();
  }, [tries]);

  if (flow.errors.length > 0) {
    return (
      <div role="alert">
        <p className="mb-1.5 font-medium text-danger">This flow cannot start until its file is fixed.</p>
        <pre className="code-block">{describeErrors(flow)}</pre>
      </div>
    );
  }
  return (
    <DialogForm
      ref={ref}
      action={placing.hold ? "Add to the backlog" : "Start"}
      saving={start}
      disabled={attaching.uploading}
      {...(hasAgent && attaching.target)}
      onClose={onClose}
      onSubmit={() => {
        setTries(tries + 1);
        if (Object.keys(errors).length === 0)
          start.mutate({
            flow: flow.name,
            project: project.name,
            args,
            base: baseName || undefined,
            attachments: attaching.ids,
            ...placing,
          });
      }}
    >
      {flow.name === TASK && flow.scope === "builtin" ? (
        <TaskFields {...fields} />
      ) : (
        <ArgumentFields declared={flow.args} {...fields} />
      )}
      {hasAgent && <AttachField attaching={attaching} />}
      {file?.definition && file.definition.workspace !== "project" && (
        <BaseField
          projectId={project.id}
          value={baseName}
          onChange={(name) => setBase({ projectId: project.id, name })}
        />
      )}
      <LaunchFields
        projectId={project.id}
        value={placing}
        onChange={(next) => {
          setOrder(next);
          setTitle(next.title ?? null);
        }}
      />
      {lacksAgent && <NoAgent onLeave={onClose} />}
    </DialogForm>
  );
}

function TaskFields({
  texts,
  errors,
  onChange,
}: {
  texts: Texts;
  errors: Texts;
  onChange(texts: Texts): void;
}) {
  const { agents } = useAgents();
  const usual = agents?.find((agent) => agent.default);
  const chosen = agents?.find(({ name }) => name === texts.agent) ?? usual;

  return (
    <>
      <Field label="Prompt" required error={errors.prompt}>
        <Textarea
          placeholder="What should the agent do?"
          value={texts.prompt ?? ""}
          onChange={({ target }) => onChange({ ...texts, prompt: target.value })}
        />
      </Field>
      <Field label="Agent" hint={chosen?.fix} error={errors.agent}>
        <Select
          value={texts.agent ?? ""}
          onChange={({ target }) => onChange({ ...texts, agent: target.value })}
        >
          <option value="">The default{usual && ` (${usual.label})`}</option>
          {agents?.map(({ name, label, found }) => (
            <option key={name} value={name} disabled={!found}>
              {found ? label : `${label} (not installed)`}
            </option>
          ))}
        </Select>
      </Field>
    </>
  );
}
