import { usePathname } from "next/navigation";
import { useSyncExternalStore } from "react";

const never = () => () => {};

/** The part of the address that follows `prefix`. A prebuilt page has none until the browser takes it over. */
export function usePathPart(prefix: string): string | undefined {
  const path = usePathname();
  const inBrowser = useSyncExternalStore(
    never,
    () => true,
    () => false,
  );
  if (!inBrowser || !path.startsWith(prefix)) return undefined;
  return decodeURIComponent(path.slice(prefix.length).replace(/\/.*/, ""));
}
