import { useState } from "react";
import { Button } from "@/app/ui/button";

/** One page at a time, the newest first, so that a list of any length costs the same. */
export function usePages() {
  const [cursors, setCursors] = useState<string[]>([]);
  return { cursor: cursors.at(-1), cursors, setCursors };
}

type Props = {
  label: string;
  pages: ReturnType<typeof usePages>;
  next: string | null;
  /** The cursors of every page after the first, where they can be known. */
  all?(): string[];
};

export function Pager({ label, pages: { cursor, cursors, setCursors }, next, all }: Props) {
  if (!cursor && !next) return null;
  const turn = (name: string, to: (() => string[]) | null) => (
    <Button
      disabled={!to}
      onClick={({ currentTarget }) => {
        setCursors(to?.() ?? cursors);
        currentTarget
          .closest("[role=tabpanel]")
          ?.previousElementSibling?.scrollIntoView({ block: "nearest" });
      }}
    >
      {name}
    </Button>
  );
  return (
    <nav aria-label={label} className="mt-3 flex flex-wrap justify-center gap-2">
      {turn("Newest", cursor ? () => [] : null)}
      {turn("Newer", cursor ? () => cursors.slice(0, -1) : null)}
      {turn("Older", next ? () => [...cursors, next] : null)}
      {all && turn("Oldest", next ? all : null)}
    </nav>
  );
}
