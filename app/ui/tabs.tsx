"use client";

import clsx from "clsx";
import { useState } from "react";
import { useParts } from "./base/load";
import { type TabsProps, tabClass, tabListClass } from "./base/shared";

/** The row of tabs. The caller shows what belongs to `value`. */
export function Tabs<Value extends string>(props: TabsProps<Value>) {
  const { label, tabs, value, onChange, className } = props;
  const parts = useParts();
  // Plain buttons stand in until Base UI has come. They stay through a press, which a swap would lose.
  const [pressed, setPressed] = useState(false);
  const [focused, setFocused] = useState(false);
  if (parts && !pressed) return <parts.TabList {...props} takeFocus={focused} />;
  return (
    <div
      role="tablist"
      aria-label={label}
      onPointerDown={() => setPressed(true)}
      onPointerCancel={() => setPressed(false)}
      onFocus={() => setFocused(true)}
      onBlur={() => setFocused(false)}
      onKeyDown={() => setPressed(false)}
      className={clsx(tabListClass, className)}
    >
      {tabs.map((tab) => (
        <button
          key={tab.value}
          type="button"
          role="tab"
          aria-selected={tab.value === value}
          onClick={() => {
            setPressed(false);
            onChange(tab.value);
          }}
          className={tabClass}
        >
          {tab.label}
        </button>
      ))}
    </div>
  );
}
