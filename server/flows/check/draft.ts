import type { Json } from "../json.ts";
import type { Path, Report } from "../yaml/problem.ts";

export type Entries = Record<string, Json | undefined>;

/** A flow file that may not fit its schema. The checks read what they can, so that all errors show at once. */
export type Draft = { args: Entries; steps: Entries; error: Report; warn: Report };

/** `outer` is the step whose `together` it is in. `replace` puts another entry in its place in the file's data. */
export type DraftStep = {
  id: string;
  path: Path;
  entry: Entries;
  isMap: boolean;
  outer?: DraftStep;
  replace(entry: Entries): void;
};

/** The file's steps, each followed by those inside it. */
export function stepEntriesIn(steps: Entries, outer?: DraftStep): DraftStep[] {
  return Object.entries(steps).flatMap(([id, value]) => {
    const entry = entriesOf(value);
    const path = outer ? [...outer.path, "together", id] : ["steps", id];
    const replace = (other: Entries) => Object.assign(steps, { [id]: other });
    const step = { id, path, entry, isMap: entry === value, outer, replace };
    return outer ? [step] : [step, ...stepEntriesIn(entriesOf(entry.together), step)];
  });
}

export function entriesOf(value: Json | undefined): Entries {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? value : {};
}

/** The maps in a step's list, such as its gates, each with its path. */
export function listedIn({ path, entry }: DraftStep, key: string): { path: Path; entry: Entries }[] {
  const list = entry[key];
  if (!Array.isArray(list)) return [];
  return list.flatMap((item, index) =>
    item === entriesOf(item) ? [{ path: [...path, key, index], entry: entriesOf(item) }] : [],
  );
}
