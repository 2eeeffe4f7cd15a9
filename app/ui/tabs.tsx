"use client";

import clsx from "clsx";
import type { KeyboardEvent, ReactNode } from "react";

type Props<Value extends string> = {
  label: string;
  tabs: readonly { value: Value; label: ReactNode }[];
  value: Value;
  onChange(value: NoInfer<Value>): void;
  className?: string;
};

/** The row of tabs. The caller shows what belongs to `value`. */
export function Tabs<Value extends string>({ label, tabs, value, onChange, className }: Props<Value>) {
  function move(event: KeyboardEvent<HTMLElement>) {
    const at = tabs.findIndex((tab) => tab.value === value);
    const to = { ArrowLeft: at - 1 + tabs.length, ArrowRight: at + 1, Home: 0, End: tabs.length - 1 }[
      event.key
    ];
    if (to === undefined) return;
    event.preventDefault();
    const tab = event.currentTarget.children[to % tabs.length] as HTMLElement;
    tab.focus();
    tab.click();
  }

  return (
    <div
      role="tablist"
      aria-label={label}
      onKeyDown={move}
      className={clsx("flex shrink-0 overflow-x-auto border-b", className)}
    >
      {tabs.map((tab) => (
        <button
          key={tab.value}
          type="button"
          role="tab"
          aria-selected={tab.value === value}
          tabIndex={tab.value === value ? 0 : -1}
          onClick={() => onChange(tab.value)}
          className="flex min-h-9 shrink-0 items-center justify-center gap-1.5 whitespace-nowrap border-b-2 border-transparent px-2 font-medium text-muted -outline-offset-2 hover:text-ink aria-selected:border-ink aria-selected:text-ink md:px-3 touch:min-h-11 touch:min-w-11"
        >
          {tab.label}
        </button>
      ))}
    </div>
  );
}
