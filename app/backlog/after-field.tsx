import { useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { trpc } from "../client/api";
import { Button } from "../ui/button";
import { Field, Select } from "../ui/field";

type Props = { projectId: number; ownId?: number; value: number[]; onChange(after: number[]): void };

/** Chooses prerequisites among a project's newest flow runs. */
export function AfterField({ projectId, ownId, value, onChange }: Props) {
  const options = trpc.flowRuns.list.queryOptions({ project: projectId, limit: 200 }, { staleTime: 0 });
  const flowRuns = useQuery(options).data?.items ?? [];
  const label = (id: number) => `#${id} ${flowRuns.find((each) => each.id === id)?.title ?? ""}`.trim();
  const offered = flowRuns.filter(
    ({ id, parent_id, status }) =>
      id !== ownId &&
      parent_id === null &&
      !value.includes(id) &&
      status !== "failed" &&
      status !== "stopped",
  );
  return (
    <Field label="After" hint="It waits until their work is ready, and starts from that work.">
      {value.map((id) => (
        <div key={id} className="flex items-center gap-2 rounded-md bg-subtle pl-2.5">
          <span className="mr-auto truncate">{label(id)}</span>
          <Button
            variant="ghost"
            square
            aria-label={`Remove #${id}`}
            onClick={() => onChange(value.filter((each) => each !== id))}
          >
            <X />
          </Button>
        </div>
      ))}
      <Select
        value=""
        options={offered.map(({ id }) => [id, label(id)])}
        onChange={({ target }) => onChange([...value, Number(target.value)])}
      >
        <option value="">Add a flow run…</option>
      </Select>
    </Field>
  );
}
