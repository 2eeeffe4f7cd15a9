"use client";

import type { ReactNode } from "react";
import { loadParts, useParts } from "./base/load";
import { newToasts, ToastBody, toastListClass } from "./base/shared";

function show(text: ReactNode, failed: boolean): void {
  newToasts.set([...newToasts.get(), { text, failed }]);
  loadParts();
}

export const toast = Object.assign((text: ReactNode) => show(text, false), {
  error: (text: ReactNode) => show(text, true),
});

export function Toasts() {
  const parts = useParts();
  // "Cannot reach the server" must show even though Base UI cannot be fetched then.
  const last = newToasts.useValue().at(-1);
  if (parts) return <parts.ToastList />;
  return (
    <div role="status" className={toastListClass}>
      {last && <ToastBody {...last} />}
    </div>
  );
}
