import { useQuery } from "@tanstack/react-query";
import { trpc } from "../client/api";
import { Field, Select } from "../ui/field";

type Props = { projectId: number; value: string; onChange(base: string): void };

/** The branch that a flow run starts from. An empty value leaves that to the server. Nothing outside git. */
export function BaseField({ projectId, value, onChange }: Props) {
  const bases = useQuery(trpc.workspaces.branches.queryOptions({ id: projectId }, { staleTime: 0 })).data;
  if (!bases) return null;
  const { current, branches, uncommitted } = bases;
  const more = uncommitted.count - uncommitted.paths.length;
  const names = `${uncommitted.paths.join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
  return (
    <Field
      label="Start from"
      hint={uncommitted.count > 0 ? `Uncommitted changes will be left out: ${names}.` : undefined}
    >
      <Select
        options={branches.filter((name) => name !== current)}
        value={value}
        onChange={({ target }) => onChange(target.value)}
      >
        <option value="">{current ? `${current} (checked out)` : "The commit that is checked out"}</option>
      </Select>
    </Field>
  );
}
