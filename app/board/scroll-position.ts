import { type MouseEvent, useEffect } from "react";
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
