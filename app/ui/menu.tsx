"use client";

import { Ellipsis } from "lucide-react";
import { useState } from "react";
import { PopupPlaceholder, useParts } from "./base/load";
import type { MenuGroup } from "./base/shared";
import { Button, type ButtonProps } from "./button";

type Props = ButtonProps & {
  /** The name of the button and of its menu. */
  label: string;
  /** Empty groups are left out, and with no items there is no button. */
  groups: MenuGroup[];
};

/** A button that opens a list of actions. Without children it shows three dots. */
export function Menu({ label, groups, children, ...button }: Props) {
  const parts = useParts();
  const [anchor, setAnchor] = useState<HTMLElement | null>(null);
  const filled = groups.filter(({ items }) => items.length > 0);
  if (filled.length === 0) return null;
  function close() {
    anchor?.focus({ preventScroll: true });
    setAnchor(null);
  }
  return (
    <>
      <Button
        variant="ghost"
        square={!children}
        aria-label={children ? undefined : label}
        aria-haspopup="menu"
        aria-expanded={anchor !== null}
        onClick={({ currentTarget }) => setAnchor(anchor ? null : currentTarget)}
        {...button}
      >
        {children ?? <Ellipsis />}
      </Button>
      {anchor &&
        (parts ? (
          <parts.MenuPopup label={label} groups={filled} anchor={anchor} onClose={close} />
        ) : (
          <PopupPlaceholder onClose={close} />
        ))}
    </>
  );
}
