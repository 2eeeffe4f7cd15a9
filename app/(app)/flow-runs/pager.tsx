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
  /** Only the buttons that lead this way. */
  only?: "older" | "newer";
};

export function Pager({ label, pages: { cursor, cursors, setCursors }, next, all, only }: Props) {
  const [older, newer] = [only !== "newer" && next, only !== "older" && cursor];
  if (!older && !newer) return null;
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
    <nav aria-label={label} className="my-3 flex flex-wrap justify-center gap-2">
      {only !== "older" && turn("Newest", cursor ? () => [] : null)}
      {only !== "older" && turn("Newer", cursor ? () => cursors.slice(0, -1) : null)}
      {only !== "newer" && turn("Older", next ? () => [...cursors, next] : null)}
      {all && turn("Oldest", next ? all : null)}
    </nav>
  );
}
