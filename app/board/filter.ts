import { useSearchParams } from "next/navigation";
import { type Cause, causeNames } from "@/server/engine/waits.ts";
import { setQuery } from "../client/address";

export type Filter = { project?: number; flow?: string; cause?: Cause; mine?: true; search?: string };

export const SEARCH_LENGTH = 200;

export const clearFilter = () => setQuery({ project: "", flow: "", cause: "", mine: "", q: "" });

export const isFiltered = (filter: Filter) => Object.values(filter).some((value) => value !== undefined);

/** The filter in the page's address. A value that could name nothing is left out. */
export function useFilter(): Filter {
  const query = useSearchParams();
  const text = (name: string) => query.get(name)?.replaceAll("\0", "").slice(0, SEARCH_LENGTH) || undefined;
  return {
    project: /^\d{1,9}$/.test(text("project") ?? "") ? Number(text("project")) : undefined,
    flow: text("flow"),
    cause: causeNames.find((cause) => cause === text("cause")),
    mine: ["1", "true"].includes(text("mine") ?? "") || undefined,
    search: text("q"),
  };
}
