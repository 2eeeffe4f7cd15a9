import { useMutation } from "@tanstack/react-query";
import { api, queryClient, trpc } from "@/app/client/api";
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

export function ProjectDialog({ project, onClose }: { project?: Project; onClose(): void }) {
  const raised = project && raisedBudget(project);
  async function save(field: FieldText) {
    const limits = budgetParts
      .filter(({ part }) => field(part))
      .map(({ part }) => [part, Number(field(part))]);
    const access = accessIn(field);
    const fields = {
      name: field("label") || undefined,
      at_once: field("at_once") ? Number(field("at_once")) : project && null,
      // A folder that is added again keeps what it had, unless something new is typed.
      setup: project || field("setup") ? field("setup") : undefined,
      setup_every_time: project || field("every_time") ? Boolean(field("every_time")) : undefined,
      preview: project || field("preview") ? field("preview") : undefined,
      early_drafts: project || field("drafts") ? Boolean(field("drafts")) : undefined,
      budget: project || limits.length > 0 ? Object.fromEntries(limits) : undefined,
      access: project || Object.values(access).flat().length > 0 ? access : undefined,
    };
    if (project) await api.projects.change.mutate({ id: project.id, ...fields });
    else rememberProject((await api.projects.add.mutate({ path: field("path"), ...fields })).id);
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
      <Field
        label="Set-up command"
        hint="Runs once in each new worktree, usually ahead of time, so that a flow run starts at once."
      >
        <Textarea
          name="setup"
          rows={1}
          placeholder="npm ci"
          defaultValue={project?.setup ?? ""}
          className="font-mono"
          {...verbatim}
        />
      </Field>
      <Checkbox
        name="every_time"
        label="Run it when each flow run starts, never ahead of time"
        defaultChecked={project?.setup_every_time}
      />
      <Field
        label="Preview command"
        hint="Serves a flow run’s work in the sandbox, when someone presses Preview."
      >
        <Textarea
          name="preview"
          rows={1}
          placeholder="npm run dev"
          defaultValue={project?.preview ?? ""}
          className="font-mono"
          {...verbatim}
        />
      </Field>
      <fieldset className="min-w-0">
        <legend className="font-medium">Daily budget</legend>
        <p className="mb-2 text-xs text-muted">
          For all its flow runs together, until the server’s midnight. When any part is spent, they wait for a
          person.{raised && ` Today it was raised to ${raised} on a card. Saving replaces that raise.`}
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
                {...range}
              />
            </Field>
          ))}
        </div>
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
