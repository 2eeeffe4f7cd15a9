import { useEffectEvent, useLayoutEffect, useRef } from "react";

const TYPED_IN = "input:not([type=checkbox]), textarea, select, [contenteditable]";

export const isField = (target: unknown): target is Element =>
  target instanceof Element && target.matches(TYPED_IN);

/**
 * Handles plain keys while nothing is being typed and no dialog is open. Return true for a key that was used.
 * A teammate may settle a card in mid-sentence, and the rest must not press buttons on the others. So once
 * a field is taken from under the reader, no key counts until they press Esc, click or move the focus.
 */
export function useKeys(onKey: (key: string, event: KeyboardEvent) => boolean): void {
  const field = useRef<Element>(null);

  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const { key, target, ctrlKey, metaKey, altKey, isComposing, defaultPrevented } = event;
    const isText = isField(target) || field.current?.isConnected === false;
    if (key === "Escape") field.current = null;
    if (isText || ctrlKey || metaKey || altKey || isComposing || defaultPrevented) return;
    if (document.querySelector("dialog[open], [role=menu], [data-dialog-coming]")) return;
    if (onKey(key, event)) event.preventDefault();
  });
  useLayoutEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    function follow({ target }: Event) {
      field.current = isField(target) && target.closest("main") ? target : null;
    }
    addEventListener("keydown", (event) => onKeyDown(event), { signal });
    for (const type of ["focusin", "input", "pointerdown", "submit"])
      addEventListener(type, follow, { signal });
    return () => listening.abort();
  }, []);
}
