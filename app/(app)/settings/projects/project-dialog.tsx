import { useMutation } from "@tanstack/react-query";
import { type ComponentProps, useState } from "react";
import { api, queryClient, trpc } from "@/app/client/api";
import { changedFields, reread, withEdits } from "@/app/client/edits";
import { type Project, rememberProject } from "@/app/client/projects";
import { Checkbox, Field, Input, Textarea, verbatim } from "@/app/ui/field";
import { type FieldText, FormDialog } from "@/app/ui/form-dialog";
import { describeBudget } from "@/server/engine/usage.ts";
import { AccessFields, accessIn } from "./access-fields";

export const refreshProjects = () => queryClient.invalidateQueries(trpc.projects.pathFilter());

/** The budget that holds today, if someone has raised it on a card. */
export function raisedBudget({ budget, budget_today }: Project): string | undefined {
  const today = describeBudget(budget_today ?? {});
  return today === describeBudget(budget ?? {}) ? undefined : today;
}

const budgetParts = [
  { part: "usd", label: "Dollars", min: 0.0001, step: "any" },
  { part: "tokens", label: "Tokens", min: 1, step: 1 },
  { part: "minutes", label: "Minutes", min: 0.01, step: "any" },
] as const;

function fieldsIn(field: FieldText) {
  const limits = budgetParts.filter(({ part }) => field(part)).map(({ part }) => [part, Number(field(part))]);
  return {
    name: field("label"),
    at_once: field("at_once") ? Number(field("at_once")) : null,
    setup: field("setup"),
    setup_every_time: Boolean(field("every_time")),
    preview: field("preview"),
    early_drafts: Boolean(field("drafts")),
    budget: Object.fromEntries(limits) as NonNullable<Project["budget"]>,
    access: accessIn(field),
  };
}

type Fields = ReturnType<typeof fieldsIn>;

function fieldsOf(project: Project): Fields {
  const { name, at_once, setup, setup_every_time, preview, early_drafts, budget, access } = project;
  // A form gives its line ends as LF.
  const texts = {
    setup: setup?.replaceAll("\r\n", "\n") ?? "",
    preview: preview?.replaceAll("\r\n", "\n") ?? "",
  };
  return { name, at_once, setup_every_time, early_drafts, budget: budget ?? {}, access, ...texts };
}

/** A folder that is added again keeps what it had, unless something new is typed. */
async function add(field: FieldText) {
  const typed = changedFields(
    fieldsIn(() => ""),
    fieldsIn(field),
  );
  rememberProject((await api.projects.add.mutate({ path: field("path"), ...typed })).id);
}

async function change(project: Project, field: FieldText) {
  const latest = fieldsOf(await reread(api.projects.list.query({}), project));
  const fields = withEdits(fieldsOf(project), fieldsIn(field), latest);
  // Saving a budget, even the same one, ends today's raise.
  const budget = field("end_raise") ? { budget: fields.budget } : {};
  await api.projects.change.mutate({ id: project.id, ...changedFields(latest, fields), ...budget });
}

function CommandField({
  label,
  hint,
  ...control
}: { label: string; hint: string } & ComponentProps<"textarea">) {
  return (
    <Field label={label} hint={hint}>
      <Textarea rows={1} className="font-mono" {...verbatim} {...control} />
    </Field>
  );
}

export function ProjectDialog({ project: shown, onClose }: { project?: Project; onClose(): void }) {
  const [project] = useState(shown);
  const raised = project && raisedBudget(project);
  const [endRaise, setEndRaise] = useState(false);
  async function save(field: FieldText) {
    await (project ? change(project, field) : add(field));
    await refreshProjects();
  }
  const saving = useMutation({ mutationFn: save, onSuccess: onClose, meta: { inlineError: true } });

  return (
    <FormDialog
      title={project ? `Edit ${project.name}` : "Add a project"}
      description={project?.path}
      action={project ? "Save" : "Add project"}
      saving={saving}
      onSubmit={saving.mutate}
      onClose={onClose}
    >
      {!project && (
        <Field
          label="Folder"
          required
          hint="Its whole path on the server. In a git repository, each flow run gets a worktree."
        >
          <Input name="path" required placeholder="/srv/shop" className="font-mono" {...verbatim} />
        </Field>
      )}
      <Field label="Name">
        <Input
          name="label"
          required={Boolean(project)}
          maxLength={100}
          placeholder="The folder’s name"
          defaultValue={project?.name}
        />
      </Field>
      <CommandField
        name="setup"
        label="Set-up command"
        hint="Runs once in each new worktree, usually ahead of time, so that a flow run starts at once."
        placeholder="npm ci"
        defaultValue={project?.setup ?? ""}
      />
      <Checkbox
        name="every_time"
        label="Run it when each flow run starts, never ahead of time"
        defaultChecked={project?.setup_every_time}
      />
      <CommandField
        name="preview"
        label="Preview command"
        hint="Serves a flow run’s work in the sandbox, when someone presses Preview."
        placeholder="npm run dev"
        defaultValue={project?.preview ?? ""}
      />
      <fieldset className="min-w-0">
        <legend className="font-medium">Daily budget</legend>
        <p className="mb-2 text-xs text-muted">
          For all its flow runs together, until the server’s midnight. When any part is spent, they wait for a
          person.
        </p>
        <div className="grid grid-cols-3 gap-2">
          {budgetParts.map(({ part, label, ...range }) => (
            <Field key={part} label={<span className="text-xs text-muted">{label}</span>}>
              <Input
                name={part}
                type="number"
                inputMode="decimal"
                placeholder="No limit"
                defaultValue={project?.budget?.[part]}
                onInput={() => setEndRaise(true)}
                {...range}
              />
            </Field>
          ))}
        </div>
        {raised && (
          <Checkbox
            name="end_raise"
            label={`End today’s raise to ${raised}, which was made on a card. A new budget always ends it.`}
            className="mt-2"
            checked={endRaise}
            onChange={({ target }) => setEndRaise(target.checked)}
          />
        )}
      </fieldset>
      <Field
        label="At once"
        hint="How many of its flow runs may work at once. The others wait in the backlog."
      >
        <Input
          name="at_once"
          type="number"
          min={1}
          max={10_000}
          placeholder="No limit"
          className="max-w-40"
          defaultValue={project?.at_once ?? undefined}
        />
      </Field>
      <Checkbox
        name="drafts"
        label="Open a ticket’s pull request early, as a draft"
        defaultChecked={project?.early_drafts}
      />
      <AccessFields access={project?.access} />
    </FormDialog>
  );
}
