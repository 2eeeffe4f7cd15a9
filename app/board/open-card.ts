import { useLayoutEffect } from "react";
import { flushSync } from "react-dom";
import { holdKeys } from "../cards/card-keys";
import { createStore } from "../client/store";
import { isSplit } from "./screen-width";

const STORED = "open-card";

/** The wait whose card is open. It outlasts a visit to another page. */
const opened = createStore<number | undefined>(undefined);
/** The waits as they were last listed, so that a card that has gone still has a place. */
let listed: number[] = [];
/** The reader was on the card that has gone, so the focus follows to the next. */
let following = false;

/** The open card stays while others come and go. Once it has gone, the one below it opens, or else the one above. */
function choose(waits: number[], wanted: number | undefined): number | undefined {
  if (wanted !== undefined && waits.includes(wanted)) return wanted;
  const at = wanted === undefined ? -1 : listed.indexOf(wanted);
  const above = new Set(listed.slice(0, Math.max(0, at)));
  return waits.find((wait) => !above.has(wait)) ?? waits.at(-1);
}

function beforeReload(): number | undefined {
  try {
    return Number(sessionStorage.getItem(STORED)) || undefined;
  } catch {
    // Storage is switched off.
    return undefined;
  }
}

function remember(wait: number): void {
  opened.set(wait);
  try {
    sessionStorage.setItem(STORED, String(wait));
  } catch {
    // A reload then opens the first card.
  }
}

export const openCardElement = () => document.querySelector<HTMLElement>("[data-card][data-open]");

function reveal(card: HTMLElement): void {
  card.focus({ preventScroll: true });
  card.scrollIntoView({ block: card.dataset.wait && !isSplit() ? "start" : "nearest" });
}

/** Focuses a card of any column. One that waits is open by the time that this returns. */
export function goToCard(card: HTMLElement): void {
  if (card.dataset.wait) flushSync(() => remember(Number(card.dataset.wait)));
  reveal(card);
}

/** Moves on from a card whose action is still on its way, so that the next key finds the next card. */
export function goPast(card: HTMLElement): void {
  const cards = [...document.querySelectorAll<HTMLElement>("[data-wait]")];
  const isLeft = (each: HTMLElement) => each !== card && !each.matches("[data-acting]");
  const next = cards.slice(cards.indexOf(card)).find(isLeft) ?? cards.findLast(isLeft);
  if (next) goToCard(next);
}

/** Call it as a card leaves the page. */
export function noteLeaving(card: HTMLElement): void {
  if (!card.matches("[data-open]")) return;
  const settledHere = card.matches("[data-acting]");
  const { activeElement, body } = document;
  following =
    activeElement === card || (settledHere && (activeElement === body || card.contains(activeElement)));
  // The next card comes unasked, under keys that were meant for this one.
  if (!settledHere) holdKeys("card");
}

/** Which of these waits is open. */
export function useOpenCard(waits: number[]): number | undefined {
  const wanted = opened.useValue() ?? beforeReload();
  const open = choose(waits, wanted);
  useLayoutEffect(() => {
    if (open === undefined) return;
    listed = waits;
    if (open !== opened.get()) remember(open);
    const card = openCardElement();
    if (following && card && document.activeElement === document.body) reveal(card);
    following = false;
  });
  return open;
}
