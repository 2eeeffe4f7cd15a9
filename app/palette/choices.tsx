import { Command } from "cmdk";
import type { ReactNode } from "react";

export type Choice = { label: string; about?: string | null; run(): void };

/** The palette's list. `note` stands above it, in place of "Nothing matches". */
export function Choices({ groups, note }: { groups: Record<string, Choice[]>; note?: ReactNode }) {
  const filled = Object.entries(groups).filter(([, choices]) => choices.length > 0);
  return (
    <>
      <div role="status" className="px-4 py-3 text-muted empty:hidden">
        {note || (filled.length === 0 ? "Nothing matches." : null)}
      </div>
      <Command.List className="max-h-[min(24rem,55dvh)] scroll-py-2 overflow-y-auto px-2">
        {filled.map(([heading, choices]) => (
          <Command.Group
            key={heading}
            heading={<div className="px-2 py-1 text-xs font-medium text-muted">{heading}</div>}
            className="pt-1.5 last:pb-2"
          >
            {choices.map(({ label, about, run }) => (
              <Command.Item
                key={label}
                value={label}
                onSelect={run}
                className="flex h-8 cursor-pointer items-center gap-3 rounded-md px-2 aria-selected:bg-subtle touch:h-11"
              >
                <span className="max-w-full shrink-0 truncate">{label}</span>
                <span className="truncate text-xs text-muted">{about}</span>
              </Command.Item>
            ))}
          </Command.Group>
        ))}
      </Command.List>
    </>
  );
}
