import { useEffect, useEffectEvent, useRef } from "react";

const TYPED_IN = "input:not([type=checkbox]), textarea, select, [contenteditable]";
const TYPING_PAUSE_MS = 1500;

/** Hears plain keys while nothing is being typed and no dialog is open. Return true for a key that was used. */
export function useKeys(onKey: (key: string, event: KeyboardEvent) => boolean): void {
  const typing = useRef<{ field: Element; at: number }>(null);

  /** A teammate may settle a card in mid-sentence. The rest of the sentence must not press buttons on the others. */
  function isText({ target, key, timeStamp: at }: KeyboardEvent): boolean {
    const last = typing.current;
    const lostField = last && !last.field.isConnected && at - last.at < TYPING_PAUSE_MS ? last.field : null;
    const field = target instanceof Element && target.matches(TYPED_IN) ? target : lostField;
    const leaves = key === "Escape" || key === "Tab" || (key === "Enter" && field === target);
    typing.current = field && !leaves ? { field, at } : null;
    return field !== null;
  }

  const heard = useEffectEvent((event: KeyboardEvent) => {
    const { ctrlKey, metaKey, altKey, isComposing, defaultPrevented } = event;
    if (isText(event) || ctrlKey || metaKey || altKey || isComposing || defaultPrevented) return;
    if (document.querySelector("dialog[open], [data-dialog-coming]")) return;
    if (onKey(event.key, event)) event.preventDefault();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => heard(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}
