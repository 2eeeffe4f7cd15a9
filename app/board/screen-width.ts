import { useSyncExternalStore } from "react";

function widthFrom(rem: number) {
  const query = () => matchMedia(`(width >= ${rem}rem)`);
  const holds = () => query().matches;
  function subscribe(changed: () => void) {
    const list = query();
    list.addEventListener("change", changed);
    return () => list.removeEventListener("change", changed);
  }
  return [holds, () => useSyncExternalStore(subscribe, holds, () => true)] as const;
}

/** From Tailwind's `lg`, the open card is beside the list. Below that it opens in its place. */
export const [isSplit, useSplit] = widthFrom(64);

/** From Tailwind's `xl`, all columns show. Below that they are tabs. */
export const [, useAllColumns] = widthFrom(80);
