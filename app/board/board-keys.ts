import { useRef } from "react";
import { pressKey, useCardKeys } from "../cards/card-keys";
import { useKeys } from "../shell/use-keys";

const steps: Record<string, [columns: number, cards: number]> = {
  j: [0, 1],
  k: [0, -1],
  h: [-1, 0],
  l: [1, 0],
};
const arrows: Record<string, string> = { ArrowDown: "j", ArrowUp: "k", ArrowLeft: "h", ArrowRight: "l" };

const cardsIn = (column: Element | null | undefined) => [
  ...(column?.querySelectorAll<HTMLElement>("[data-card]") ?? []),
];

/** Moves the focus between cards, and gives other keys to the focused card. */
export function useBoardKeys(onSearch: () => void): void {
  // A settled card takes the focus with it. The next move starts from its place.
  const last = useRef({ lane: "needs_you", index: 0 });
  const leaving = useRef<MutationObserver>(null);

  /** Only after the reader's own action. A teammate's may come in mid-sentence. */
  function moveOnAfter(card: HTMLElement, column: HTMLElement) {
    leaving.current?.disconnect();
    leaving.current = new MutationObserver(() => {
      if (card.isConnected) return;
      leaving.current?.disconnect();
      const settledHere = card.querySelector("[data-acting]") && document.activeElement === document.body;
      if (!settledHere || cardsIn(column).length === 0) return;
      move(null, [0, 0]);
    });
    leaving.current.observe(column, { childList: true, subtree: true });
  }

  function move(from: HTMLElement | null, [across, down]: [number, number]) {
    const columns = [...document.querySelectorAll<HTMLElement>("[data-lane]")].filter(
      (each) => cardsIn(each).length > 0,
    );
    const at = columns.findIndex((each) =>
      from ? each.contains(from) : each.dataset.lane === last.current.lane,
    );
    const column = columns[from ? at + across : Math.max(0, at)];
    if (!column) return;
    const cards = cardsIn(column);
    const wanted = from ? (across ? 0 : cards.indexOf(from) + down) : last.current.index;
    const index = Math.max(0, Math.min(cards.length - 1, wanted));
    last.current = { lane: column.dataset.lane ?? "", index };
    const card = cards[index];
    if (!card) return;
    card.focus({ preventScroll: true });
    card.scrollIntoView({ block: "nearest" });
    moveOnAfter(card, column);
  }

  useCardKeys();
  useKeys((key, { repeat }) => {
    const card = document.activeElement?.closest<HTMLElement>("[data-card]") ?? null;
    const step = steps[(card && arrows[key]) || key];
    if (step) move(card, step);
    else if (key === "/") onSearch();
    else {
      if (!card || repeat || (key === "Enter" && document.activeElement !== card)) return false;
      return pressKey(card, key);
    }
    return true;
  });
}
