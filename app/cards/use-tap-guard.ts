import { useLayoutEffect, useRef } from "react";

/** About as long as a person needs to notice a change and hold back a tap. */
export const SETTLE_MS = 500;

const cards = new Map<HTMLElement, { place?: string; timer?: number }>();
let resizes: ResizeObserver | undefined;

/** Where it lies on the page, however the page is scrolled. */
function placeOf(card: HTMLElement): string {
  let [top, left] = [0, 0];
  for (let at: Element | null = card; at instanceof HTMLElement; at = at.offsetParent) {
    top += at.offsetTop;
    left += at.offsetLeft;
  }
  return `${top} ${left} ${card.offsetHeight} ${card.dataset.shows}`;
}

function holdMoved(): void {
  const places = [...cards].map(([card, seen]) => ({ card, seen, place: placeOf(card) }));
  for (const { card, seen, place } of places) {
    if (place === seen.place) continue;
    seen.place = place;
    card.toggleAttribute("data-moved", true);
    clearTimeout(seen.timer);
    seen.timer = window.setTimeout(() => card.removeAttribute("data-moved"), SETTLE_MS);
  }
}

/**
 * A tap that was aimed at one button must not land on another. So the buttons of a card that has just
 * come, moved, grown or changed its `data-shows` let taps pass for a moment (see globals.css).
 */
export function useTapGuard<Element extends HTMLElement>(shows?: unknown) {
  const ref = useRef<Element>(null);
  useLayoutEffect(() => {
    const card = ref.current;
    if (!card) return;
    card.dataset.shows = String(shows);
    // It reports before the browser paints, and at once for what is newly observed.
    resizes ??= new ResizeObserver(holdMoved);
    const watched = [card, card.closest("[data-cards]") ?? card];
    cards.set(card, {});
    for (const element of watched) resizes.observe(element);
    return () => {
      clearTimeout(cards.get(card)?.timer);
      cards.delete(card);
      resizes?.unobserve(card);
      if (cards.size === 0) resizes?.disconnect();
    };
  }, [shows]);
  return ref;
}
