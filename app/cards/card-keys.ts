import { useLayoutEffect } from "react";
import { isField } from "../shell/use-keys";
import { toast } from "../ui/toast";
import { SETTLE_MS } from "./use-tap-guard";

/** The button that Ctrl/⌘ Enter would press. */
let selected: HTMLElement | null = null;
/** The keys that arrive are text, and no longer shortcuts. */
let typing = false;
let openedByKey = false;
let lastWasKey = false;
let held: { by: "card" | "proposal"; timer: number } | undefined;
/** A key opened a form on a card that had only just taken the place of another. */
let mayBeWrongCard = false;

/** Whether the reader's last press was of a key, and not of the mouse or a finger. */
export const cameByKey = () => lastWasKey;

/** Something has come unasked under the keys, so for a moment Ctrl/⌘ Enter confirms nothing. */
export function holdKeys(by: "card" | "proposal"): void {
  clearTimeout(held?.timer);
  const timer = window.setTimeout(() => {
    held = undefined;
  }, SETTLE_MS);
  held = { by: held?.by === "card" ? "card" : by, timer };
}

function select(button: HTMLElement | null): void {
  selected?.removeAttribute("data-selected");
  selected = button;
  button?.setAttribute("data-selected", "");
  button?.scrollIntoView({ block: "nearest" });
}

function reset(): void {
  select(null);
  typing = false;
  mayBeWrongCard = false;
}

/**
 * Gives a key to the card's button that has it in its `data-key`. Typing must never settle a card, however
 * fast or slow, so a key only selects a button that `data-settles`, and Ctrl/⌘ Enter presses it.
 */
export function pressKey(card: Element, key: string): boolean {
  const isCharacter = key.length === 1;
  if (typing && isCharacter) {
    toast("You seem to be typing, so the card's keys are off. Press Esc to use them again.");
    return true;
  }
  const control = card.querySelector<HTMLElement>(`[data-key~="${CSS.escape(key)}"]`);
  if (!control) typing ||= isCharacter && !(key === " " && document.activeElement?.matches("button"));
  else if (control.matches("[data-settles]")) select(control);
  else {
    openedByKey = true;
    mayBeWrongCard = held?.by === "card";
    control.click();
  }
  return control !== null;
}

function onKeyDown(event: KeyboardEvent): void {
  const { key, target, repeat } = event;
  const modified = event.ctrlKey || event.metaKey;
  lastWasKey = true;
  if (!selected?.isConnected) select(null);
  if (key === "Escape" || key === "Tab") {
    if (key === "Escape" && (selected || typing) && !isField(target) && !inDialog(target))
      event.preventDefault();
    reset();
  } else if (key === "Enter" && modified && mayBeWrongCard) {
    event.preventDefault();
    event.stopPropagation();
    mayBeWrongCard = false;
    toast(
      "Not sent yet: the open card changed just before you began. Check that it is the right one, and send again.",
    );
  } else if (key === "Enter" && modified && selected) {
    event.preventDefault();
    if (repeat || held || selected.matches(":disabled, [data-card]:has([data-parsing]) *")) return;
    selected.click();
    reset();
  } else if (key === "Enter" && isField(target) && target.matches("[data-card] form :is(input, select)")) {
    // A typed line would otherwise open a form with its first letter, and send it with its end.
    if (modified || openedByKey) event.preventDefault();
    if (modified) target.closest("form")?.requestSubmit();
  } else if (key === "Enter" && typing && !modified && !isField(target) && !inDialog(target)) {
    event.preventDefault();
  } else if (key.length === 1 && !modified && !repeat) {
    typing ||= selected !== null || (!isField(target) && inDialog(target));
    select(null);
  } else if (/^(Arrow|Enter)/.test(key)) select(null);
}

const inDialog = (target: unknown) =>
  target instanceof Element && target.closest("dialog, [role=menu]") !== null;

/** Call it on each page that uses `pressKey`. */
export function useCardKeys(): void {
  useLayoutEffect(() => {
    // The cards that went with the last page were not replaced unasked.
    held = undefined;
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    function onPointerDown() {
      openedByKey = false;
      lastWasKey = false;
      reset();
    }
    // The card may go in mid-sentence, and the focus move on to the next one.
    function onInput({ target }: Event) {
      typing ||= isField(target) && target.closest("[data-card]") !== null;
    }
    addEventListener("keydown", onKeyDown, options);
    addEventListener("pointerdown", onPointerDown, options);
    addEventListener("input", onInput, options);
    addEventListener("submit", reset, options);
    return () => {
      listening.abort();
      reset();
    };
  }, []);
}
