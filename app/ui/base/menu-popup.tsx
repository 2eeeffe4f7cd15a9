import { Menu } from "@base-ui/react/menu";
import clsx from "clsx";
import { Key } from "../key";
import type { MenuGroup } from "./shared";

type Props = { label: string; groups: MenuGroup[]; anchor: HTMLElement; onClose(): void };

/** Base UI moves the focus a frame later, which would lose the keys typed in between. */
const focusAtOnce = (menu: HTMLElement | null) => menu?.focus({ preventScroll: true });

export function MenuPopup({ label, groups, anchor, onClose }: Props) {
  return (
    <Menu.Root open onOpenChange={(open) => open || onClose()}>
      <Menu.Portal container={anchor.closest<HTMLElement>("dialog, main, body > * > header") ?? undefined}>
        <Menu.Positioner anchor={anchor} positionMethod="fixed" align="end" sideOffset={4} className="z-50">
          <Menu.Popup
            ref={focusAtOnce}
            aria-label={label}
            finalFocus={false}
            // React would pass the click on to whatever holds the menu's button.
            onClick={(event) => event.stopPropagation()}
            className="max-h-(--available-height) w-max min-w-44 max-w-[min(20rem,var(--available-width))] divide-y overflow-y-auto rounded-lg border border-line-strong bg-surface shadow-float outline-none"
          >
            {groups.map(({ label, items }) => (
              <Menu.Group key={label ?? items[0]?.label} className="p-1">
                {label && <Menu.GroupLabel className="px-2 py-1 text-xs text-muted">{label}</Menu.GroupLabel>}
                {items.map(({ label, icon, hint, shortcut, danger, disabled, onSelect }) => (
                  <Menu.Item
                    key={label}
                    label={label}
                    disabled={disabled}
                    closeOnClick={false}
                    onClick={() => {
                      onClose();
                      onSelect();
                    }}
                    className={clsx(
                      "flex min-h-8 cursor-pointer items-center gap-2 rounded-md px-2 py-1 outline-none data-disabled:cursor-default data-disabled:opacity-50 data-highlighted:bg-ink/8 touch:min-h-11 [&>svg]:size-3.5 [&>svg]:shrink-0",
                      danger && "text-danger",
                    )}
                  >
                    {icon}
                    <span className="min-w-0 grow wrap-anywhere">
                      {label}
                      {hint && <span className="block text-xs text-muted">{hint}</span>}
                    </span>
                    {shortcut && (
                      <span aria-hidden className="touch:hidden">
                        <Key>{shortcut}</Key>
                      </span>
                    )}
                  </Menu.Item>
                ))}
              </Menu.Group>
            ))}
          </Menu.Popup>
        </Menu.Positioner>
      </Menu.Portal>
    </Menu.Root>
  );
}
