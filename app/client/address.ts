import { usePathname } from "next/navigation";
import { useSyncExternalStore } from "react";
import { createStore } from "./store";

const never = () => () => {};

/** False in a prebuilt page, until the browser takes it over. */
export const useInBrowser = () =>
  useSyncExternalStore(
    never,
    () => true,
    () => false,
  );

/** The part of the address that follows `prefix`. A prebuilt page has none. */
export function usePathPart(prefix: string): string | undefined {
  const path = usePathname();
  const inBrowser = useInBrowser();
  if (!inBrowser || !path.startsWith(prefix)) return undefined;
  return decodeURIComponent(path.slice(prefix.length).replace(/\/.*/, ""));
}

/** Sets or, with an empty value, removes parts of the page's query. */
export function setQuery(values: Record<string, string>): void {
  const query = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(values)) {
    if (value) query.set(name, value);
    else query.delete(name);
  }
  history.replaceState(null, "", query.size > 0 ? `?${query}` : location.pathname);
}

/** The board with the filter that it last had, for the links that lead back to it. */
export const boardAddress = createStore("/");
