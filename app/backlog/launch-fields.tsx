import { useState } from "react";
import { limits } from "@/server/limits.ts";
import { Checkbox, Field, Input } from "../ui/field";
import { AfterField } from "./after-field";

export type Placing = { title?: string; hold?: boolean; after?: number[] };

type Props = { projectId: number; value: Placing; onChange(value: Placing): void };

/** The launcher's fields for the backlog, folded away until they are wanted. */
export function LaunchFields({ projectId, value, onChange }: Props) {
  const [open, setOpen] = useState(Boolean(value.title));
  return (
    <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className="cursor-pointer rounded-sm leading-6 text-muted touch:leading-11">
        Title and backlog
      </summary>
      {open && (
        <div className="mt-2 flex flex-col gap-4">
          <Field label="Title">
            <Input
              maxLength={limits.title}
              placeholder="The first line of the main argument"
              value={value.title ?? ""}
              onChange={({ target }) => onChange({ ...value, title: target.value.trimStart() || undefined })}
            />
          </Field>
          <AfterField
            projectId={projectId}
            value={value.after ?? []}
            onChange={(after) => onChange({ ...value, after })}
          />
          <Checkbox
            label="Hold it in the backlog"
            checked={value.hold ?? false}
            onChange={({ target }) => onChange({ ...value, hold: target.checked })}
          />
        </div>
      )}
    </details>
  );
}
