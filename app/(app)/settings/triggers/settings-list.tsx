import type { ComponentProps, ReactNode } from "react";
import { refusalOf } from "@/app/client/api";
import { Empty, QueryState } from "@/app/ui/query-state";
import { Rows } from "../rows";

/** Slots, calls and deliveries happen with nobody there, so their lists are read again this often. */
export const keptFresh = { refetchInterval: 5000 };

type Props<Item> = {
  label: string;
  query: ComponentProps<typeof QueryState<{ items: Item[] }>>["query"];
  empty: ComponentProps<typeof Empty>;
  children(item: Item): ReactNode;
};

export function SettingsList<Item>({ label, query, empty, children }: Props<Item>) {
  const notice = (props: Props<Item>["empty"]) => (
    <div className="card">
      <Empty {...props} />
    </div>
  );
  if (refusalOf(query.error) === "forbidden")
    return notice({ title: `Only admins can see ${label.toLowerCase()}` });
  return (
    <QueryState query={query} empty={notice(empty)}>
      {({ items }) => <Rows label={label}>{items.map(children)}</Rows>}
    </QueryState>
  );
}
