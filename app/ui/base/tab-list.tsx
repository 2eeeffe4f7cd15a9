import { Tabs } from "@base-ui/react/tabs";
import clsx from "clsx";
import { type TabsProps, tabClass, tabListClass } from "./shared";

export function TabList<Value extends string>({
  label,
  tabs,
  value,
  onChange,
  className,
  takeFocus,
}: TabsProps<Value> & { takeFocus: boolean }) {
  return (
    <Tabs.Root
      value={value}
      onValueChange={(next) => onChange(next)}
      render={<Tabs.List activateOnFocus aria-label={label} />}
      className={clsx(tabListClass, className)}
    >
      {tabs.map((tab) => (
        <Tabs.Tab
          key={tab.value}
          value={tab.value}
          autoFocus={takeFocus && tab.value === value}
          className={tabClass}
        >
          {tab.label}
        </Tabs.Tab>
      ))}
    </Tabs.Root>
  );
}
