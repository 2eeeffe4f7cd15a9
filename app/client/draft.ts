import { useState } from "react";

const PREFIX = "draft:";
const KEPT_MS = 30 * 24 * 3600 * 1000;

type Stored<Value> = { at: number; value: Value };

/** Storage may be full or switched off. A draft then lasts as long as its page. */
function attempt<Result>(use: () => Result): Result | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

const read = <Value>(key: string) =>
  attempt((): Stored<Value> | null => JSON.parse(localStorage.getItem(key) ?? "null"));

// Cards that someone else settled leave their drafts behind.
attempt(() => {
  for (const key of Object.keys(window.localStorage)) {
    if (key.startsWith(PREFIX) && Date.now() - (read(key)?.at ?? 0) > KEPT_MS) localStorage.removeItem(key);
  }
});

/** State that survives a reload until it is set to null. Give the component a `key` that changes with `name`. */
export function useDraft<Value>(name: string) {
  const key = PREFIX + name;
  const [draft, setDraft] = useState<Value | null>(() => read<Value>(key)?.value ?? null);
  function save(value: Value | null) {
    setDraft(value);
    attempt(() =>
      value === null
        ? localStorage.removeItem(key)
        : localStorage.setItem(key, JSON.stringify({ at: Date.now(), value })),
    );
  }
  return [draft, save] as const;
}
