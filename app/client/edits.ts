type Fields = Record<string, unknown>;

const isMap = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function isSame(a: unknown, b: unknown): boolean {
  if (!isMap(a) || !isMap(b)) return JSON.stringify(a) === JSON.stringify(b);
  return Object.keys({ ...a, ...b }).every((key) => isSame(a[key], b[key]));
}

/** The fields of a form that differ from those that it opened with. */
export function changedFields<Form extends Fields>(opened: Form, edited: Form): Partial<Form> {
  const changed = Object.entries(edited).filter(([key, value]) => !isSame(value, opened[key]));
  return Object.fromEntries(changed) as Partial<Form>;
}

function merge(opened: unknown, edited: unknown, latest: unknown, path: string[]): unknown {
  if (isSame(opened, edited)) return latest;
  if (isSame(opened, latest) || (path[0] === "args" && path.length > 1)) return edited;
  if (Array.isArray(opened) && Array.isArray(edited) && Array.isArray(latest)) {
    const kept = latest.filter((item) => edited.includes(item) || !opened.includes(item));
    return [...new Set([...kept, ...edited.filter((item) => !opened.includes(item))])];
  }
  if (!isMap(opened) || !isMap(edited) || !isMap(latest)) return edited;
  const merged = Object.keys({ ...latest, ...edited }).map((name) => [
    name,
    merge(opened[name], edited[name], latest[name], [...path, name]),
  ]);
  return Object.fromEntries(merged.filter(([, value]) => value !== undefined));
}

/**
 * What is stored now, with only the changes that a person made in a form. So a save never undoes what was
 * saved elsewhere meanwhile, even where a route replaces a whole record. Lists count as sets.
 * The value of each of a flow's `args` is replaced whole.
 */
export function withEdits<Form extends Fields>(opened: Form, edited: Form, latest: Form): Form {
  return merge(opened, edited, latest, []) as Form;
}

/** The record as it is stored now. One that has been deleted is left for the save to report. */
export async function reread<Item extends { id: unknown }>(list: Promise<{ items: Item[] }>, opened: Item) {
  return (await list).items.find(({ id }) => id === opened.id) ?? opened;
}
