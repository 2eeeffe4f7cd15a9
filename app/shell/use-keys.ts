import { useEffect, useEffectEvent } from "react";

const TYPED_IN = "input:not([type=checkbox]), textarea, select, [contenteditable]";

/** Hears plain keys while nothing is being typed and no dialog is open. Return true for a key that was used. */
export function useKeys(onKey: (key: string, event: KeyboardEvent) => boolean): void {
  const heard = useEffectEvent((event: KeyboardEvent) => {
    const { target, ctrlKey, metaKey, altKey, isComposing, defaultPrevented } = event;
    if (ctrlKey || metaKey || altKey || isComposing || defaultPrevented) return;
    if ((target instanceof Element && target.matches(TYPED_IN)) || document.querySelector("dialog[open]"))
      return;
    if (onKey(event.key, event)) event.preventDefault();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => heard(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}
