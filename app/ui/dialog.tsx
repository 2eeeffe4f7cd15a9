"use client";

import type { ReactNode } from "react";
import { PopupPlaceholder, useParts } from "./base/load";
import type { DialogProps } from "./base/shared";

/**
 * A modal dialog, and on a phone a sheet. The focus starts at `data-autofocus`, or else the first control.
 * Leave out `open` to show it for as long as it is rendered.
 */
export function Dialog({ open = true, ...props }: DialogProps & { open?: boolean }) {
  const parts = useParts();
  if (!open) return null;
  return parts ? <parts.DialogPopup {...props} /> : <PopupPlaceholder onClose={props.onClose} />;
}

export function DialogActions({ children }: { children: ReactNode }) {
  return <div className="flex flex-wrap justify-end gap-2 max-md:*:grow">{children}</div>;
}
