import type { ReactNode } from "react";
import { createPortal } from "react-dom";
import { createStore } from "../client/store";

export const headerSlot = createStore<HTMLElement | null>(null);

/** Puts a page's own button into the shell's header, where a phone has room for it. */
export function InHeader({ children }: { children: ReactNode }) {
  const slot = headerSlot.useValue();
  return slot && createPortal(children, slot);
}
