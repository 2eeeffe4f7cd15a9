import { useMutation } from "@tanstack/react-query";
import { Pause, Pencil, Play, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "../ui/badge";
import { confirm } from "../ui/confirm";
import { Row, RowButton } from "../ui/rows";

type Props = {
  item: { id: number; name: string; paused: boolean };
  badge?: ReactNode;
  detail: ReactNode;
  /** Left out for someone who may change nothing. */
  changes?: {
    procedures: {
      pause: { mutate(input: { id: number; paused: boolean }): Promise<unknown> };
      remove: { mutate(input: { id: number }): Promise<unknown> };
    };
    refresh(): Promise<void>;
    edit(): void;
    /** What deleting it means. */
    warning: string;
  };
  /** Follows the last button. */
  menu?: ReactNode;
  children?: ReactNode;
};

/** A schedule or a webhook in its list. Children are further buttons. */
export function TriggerRow({ item: { id, name, paused }, badge, detail, changes, menu, children }: Props) {
  const onSettled = changes?.refresh;
  const pause = useMutation({
    mutationFn: async () => changes?.procedures.pause.mutate({ id, paused: !paused }),
    onSettled,
  });
  const remove = useMutation({
    mutationFn: async () => changes?.procedures.remove.mutate({ id }),
    onSettled,
  });
  const question = {
    title: `Delete ${name}?`,
    description: changes?.warning,
    action: "Delete",
    danger: true,
  };
  return (
    <Row
      title={
        <>
          {name} {badge} {paused && <Badge tone="warning">Paused</Badge>}
        </>
      }
      detail={<div className="mt-0.5 flex flex-col gap-0.5">{detail}</div>}
    >
      {children}
      {changes && (
        <div className="flex gap-1">
          <RowButton
            verb={paused ? "Resume" : "Pause"}
            name={name}
            busy={pause.isPending}
            onClick={() => pause.mutate()}
          >
            {paused ? <Play /> : <Pause />}
          </RowButton>
          <RowButton verb="Edit" name={name} onClick={changes.edit}>
            <Pencil />
          </RowButton>
          <RowButton
            verb="Delete"
            name={name}
            busy={remove.isPending}
            onClick={async () => (await confirm(question)) && remove.mutate()}
          >
            <Trash2 />
          </RowButton>
          {menu}
        </div>
      )}
    </Row>
  );
}
