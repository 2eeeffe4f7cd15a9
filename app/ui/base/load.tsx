import { useIsFetching } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useLayoutEffect } from "react";
import { createStore } from "../../client/store";

const parts = createStore<typeof import("./parts") | "failed" | null>(null);

export function loadParts(): void {
  import("./parts").then(parts.set, () => parts.set("failed"));
}

/** The components that are built on Base UI, or null until they have come. */
export function useParts() {
  const loaded = parts.useValue();
  return loaded === "failed" ? null : loaded;
}

const QUIET_MS = 3000;
const SIGNS_OF_USE = ["pointermove", "pointerdown", "keydown"];

/** Fetches Base UI ahead of its first use: when a person moves or types, or the page has been quiet for a while. */
export function PreloadParts() {
  const busy = useIsFetching() > 0;
  useEffect(() => {
    if (busy) return;
    const timer = setTimeout(loadParts, QUIET_MS);
    return () => clearTimeout(timer);
  }, [busy]);
  useEffect(() => {
    for (const type of SIGNS_OF_USE) addEventListener(type, loadParts, { once: true, capture: true });
  }, []);
  return null;
}

/** Stands in for a dialog or menu that was opened before its code came. It holds back the page's shortcuts. */
export function PopupPlaceholder({ onClose }: { onClose(): void }) {
  const failed = parts.useValue() === "failed";
  const onKeyDown = useEffectEvent(({ key }: KeyboardEvent) => key === "Escape" && onClose());
  useLayoutEffect(() => {
    loadParts();
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
  return failed ? (
    <span role="alert" className="notice fixed inset-x-3 top-14 z-50 text-center">
      Part of this page could not be loaded. Reload it.
    </span>
  ) : (
    <span hidden data-dialog-coming />
  );
}
