import type { Project } from "@/app/client/projects";
import { Field, Textarea, verbatim } from "@/app/ui/field";
import type { FieldText } from "@/app/ui/form-dialog";

const lists = [
  { key: "hosts", label: "Hosts and local ports", example: "127.0.0.1:5432" },
  { key: "env", label: "Variables to pass on", example: "AWS_PROFILE" },
  { key: "read", label: "Paths to read", example: "~/datasets" },
  { key: "write", label: "Paths to write", example: "/srv/scratch" },
] as const;

export function accessIn(field: FieldText): Partial<Project["access"]> {
  const lines = (text: string) => text.split("\n").flatMap((line) => line.trim() || []);
  return Object.fromEntries(lists.map(({ key }) => [key, lines(field(`access.${key}`))]));
}

/** A project's grants, in its form. */
export function AccessFields({ access }: { access?: Project["access"] }) {
  return (
    <fieldset className="min-w-0">
      <legend className="font-medium">Access</legend>
      <p className="mb-2 text-xs text-muted">
        What its steps may reach beyond their workspace, their model and the package registries. One on each
        line.
      </p>
      <div className="grid gap-2 sm:grid-cols-2">
        {lists.map(({ key, label, example }) => (
          <Field key={key} label={<span className="text-xs text-muted">{label}</span>}>
            <Textarea
              name={`access.${key}`}
              rows={1}
              placeholder={example}
              defaultValue={access?.[key].join("\n")}
              className="font-mono"
              {...verbatim}
            />
          </Field>
        ))}
      </div>
    </fieldset>
  );
}
