import { pressKey, useCardKeys } from "../cards/card-keys";
import { useKeys } from "../shell/use-keys";
import { goToCard, openCardElement } from "./open-card";
import { isSplit } from "./screen-width";

const steps: Record<string, [columns: number, cards: number]> = {
  j: [0, 1],
  k: [0, -1],
  h: [-1, 0],
  l: [1, 0],
};
const arrows: Record<string, string> = { ArrowDown: "j", ArrowUp: "k", ArrowLeft: "h", ArrowRight: "l" };

const pages: Record<string, number> = { PageDown: 0.8, PageUp: -0.8 };

const cardsIn = (column: ParentNode) => [...column.querySelectorAll<HTMLElement>("[data-card]")];

function cardBeside(from: HTMLElement, [across, down]: [number, number]): HTMLElement | undefined {
  // A card that has been settled is about to go.
  const columns = [...document.querySelectorAll("[data-lane]")]
    .map((column) => cardsIn(column).filter((card) => card === from || !card.matches("[data-acting]")))
    .filter(({ length }) => length > 0);
  const cards = columns[columns.findIndex((each) => each.includes(from)) + across];
  return across
    ? (cards?.find((card) => card.matches("[data-open]")) ?? cards?.[0])
    : cards?.[cards.indexOf(from) + down];
}

/** Moves between cards, and gives other keys to the focused card, or else to the open one. */
export function useBoardKeys(onSearch: () => void): void {
  useCardKeys();
  useKeys((key, { repeat }) => {
    const focused = document.activeElement;
    const within = focused?.closest<HTMLElement>("[data-card]");
    const card = within ?? (focused === document.body ? openCardElement() : null);
    // Inside an open card, the arrows scroll it.
    const step = steps[(focused === card && arrows[key]) || key];
    const reader = isSplit() && card?.querySelector("[data-pane] > *");
    if (step) {
      const next = within
        ? (cardBeside(within, step) ?? within)
        : (openCardElement() ?? cardsIn(document)[0]);
      if (next) goToCard(next);
    } else if (key === "/") onSearch();
    else if (pages[key] && focused === card && reader) reader.scrollBy(0, pages[key] * reader.clientHeight);
    else {
      if (!card || repeat || (key === "Enter" && focused !== card)) return false;
      if (card.matches("[data-wait]:not([data-open])") && /^(\w|Enter)$/.test(key)) goToCard(card);
      return pressKey(card, key);
    }
    return true;
  });
}
