import { useSyncExternalStore } from "react";

function onHashChange(notify: () => void) {
  addEventListener("hashchange", notify);
  return () => removeEventListener("hashchange", notify);
}

/** What follows `#` in a one-time link, without any punctuation that a chat took for part of it. */
export function useLinkSecret(): string | null {
  return useSyncExternalStore(
    onHashChange,
    () => /^#(\w*)/.exec(location.hash)?.[1] ?? "",
    () => null,
  );
}
