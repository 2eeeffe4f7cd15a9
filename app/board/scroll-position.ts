import { type MouseEvent, useEffect, useLayoutEffect } from "react";
import type { Filter } from "./filter";
import { openCardElement } from "./open-card";

/** The card by which the reader left the board, and how far down the screen it was. */
let left: { name: string; top: number; query: string } | undefined;

export function saveScrollPosition({ target }: MouseEvent): void {
  const card = (target as Element).closest("a")?.closest("[data-card]");
  left = card
    ? { name: card.ariaLabel ?? "", top: card.getBoundingClientRect().top, query: location.search }
    : undefined;
}

/**
 * Comes back to that card, or to the one that has taken its place. The browser would restore only the window's
 * scroll, and the board scrolls inside it.
 */
export function useRestoreScrollPosition(): void {
  useEffect(() => {
    const place = left;
    left = undefined;
    if (place?.query !== location.search) return;
    const card =
      document.querySelector<HTMLElement>(`[data-card][aria-label="${CSS.escape(place.name)}"]`) ??
      openCardElement();
    if (!card) return;
    card.focus({ preventScroll: true });
    for (const scroller of [card.closest("[data-cards]")?.parentElement, card.closest("main")])
      scroller?.scrollBy(0, card.getBoundingClientRect().top - place.top);
  }, []);
}

/** A new filter shows each column from its top. Left at its end, a column would load page after page. */
export function useScrollToTop(filter: Filter): void {
  const key = JSON.stringify(filter);
  // biome-ignore lint/correctness/useExhaustiveDependencies: it runs for each new filter
  useLayoutEffect(() => {
    for (const list of document.querySelectorAll("[data-cards]")) list.parentElement?.scrollTo(0, 0);
  }, [key]);
}
