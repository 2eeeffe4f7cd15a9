import { useQuery } from "@tanstack/react-query";
import { trpc } from "@/app/client/api";
import { useProjects } from "@/app/client/projects";
import { Field, Input, type Option, Select, verbatim } from "@/app/ui/field";
import { FLOW_NAME } from "@/server/flows/flow-name.ts";
import { type Scope, scopeWords } from "./flow-file";

type Place = { name: string; scope: Scope; project: number };
type Props = { place: Place; tried: boolean; onChange(change: Partial<Place>): void };

/** Where a new file goes, and what that would mean for the flows that are there. */
export function PlaceFields({ place: { name, scope, project }, tried, onChange }: Props) {
  const projects = useProjects().data?.items ?? [];
  const files = useQuery(trpc.flows.files.queryOptions({ project })).data?.items;
  const namesakes = files?.filter((file) => file.name === name).map((file) => file.scope) ?? [];
  const wrong = (tried || name !== "") && !FLOW_NAME.test(name);
  return (
    <div className="mb-4 grid max-w-xl grid-cols-2 items-start gap-3">
      <Field
        label="Name"
        error={wrong && "Use 1 to 64 of a-z, 0-9, _ and -"}
        hint={describeClash(scope, namesakes)}
      >
        <Input
          name="name"
          value={name}
          {...verbatim}
          onChange={(event) => onChange({ name: event.target.value })}
        />
      </Field>
      <Field label="Save for">
        <Select
          options={[
            ...projects.map(({ id, name }): Option => [id, `Project ${name}`]),
            ["global", "Every project"],
          ]}
          value={scope === "project" ? project : scope}
          onChange={({ target: { value } }) =>
            onChange(value === "global" ? { scope: value } : { scope: "project", project: Number(value) })
          }
        />
      </Field>
    </div>
  );
}

function describeClash(scope: Scope, namesakes: Scope[]): string | undefined {
  const [first] = namesakes;
  if (namesakes.includes(scope)) return `A ${scopeWords[scope]} flow has this name`;
  if (first === "project") return "The project's flow of this name overrides it";
  return first && `Overrides the ${scopeWords[first]} flow`;
}
