import { useRouter } from "next/navigation";
import { pressKey, useCardKeys } from "@/app/cards/card-keys";
import { boardAddress } from "@/app/client/address";
import { useKeys } from "@/app/shell/use-keys";

/** The wait's card takes the keys that it has on the board, and Esc leads back there. */
export function usePageKeys(): void {
  const router = useRouter();
  useCardKeys();
  useKeys((key, { repeat, target }) => {
    if (repeat || (target instanceof Element && target.closest("form"))) return false;
    const card = document.querySelector("[data-card]");
    if (key !== "Escape") return card !== null && pressKey(card, key);
    router.push(boardAddress.get());
    return true;
  });
}
