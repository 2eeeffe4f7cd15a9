import type { ComponentProps, ReactNode } from "react";
import { Empty, QueryState } from "./query-state";
import { Rows } from "./rows";

/** Slots, calls and deliveries happen with nobody there, so their lists are read again this often. */
export const keptFresh = { refetchInterval: 5000 };

type Props<Item> = {
  label: string;
  query: ComponentProps<typeof QueryState<{ items: Item[] }>>["query"];
  empty: ComponentProps<typeof Empty>;
  children(item: Item): ReactNode;
};

export function SettingsList<Item>({ label, query, empty, children }: Props<Item>) {
  return (
    <QueryState query={query} empty={<Empty framed {...empty} />}>
      {({ items }) => <Rows label={label}>{items.map(children)}</Rows>}
    </QueryState>
  );
}
