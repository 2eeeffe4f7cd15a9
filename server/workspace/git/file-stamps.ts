import { statSync } from "node:fs";
import { LRUCache } from "lru-cache";
import { SETTLED_MS } from "../../file-clock.ts";

/** Changes when one of the paths does. Undefined if one changed too shortly before `now` to tell. */
export function stampOfAll(paths: string[], now = Date.now()): string | undefined {
  const times = paths.map((path) => statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0);
  return times.some((time) => time > now - SETTLED_MS) ? undefined : times.join();
}

/**
 * Remembers what git said while the files that it follows from are unchanged. Git's config can include other files,
 * so an answer also expires.
 */
export function cacheByFiles<Value>(ttl: number) {
  const answers = new LRUCache<string, { value: Value; files: string[]; stamp: string }>({ max: 100, ttl });
  return async (key: string, read: () => Promise<Value>, filesOf: (value: Value) => string[] | undefined) => {
    const last = answers.get(key);
    if (last && last.stamp === stampOfAll(last.files)) return last.value;
    const began = Date.now();
    const value = await read();
    const files = filesOf(value);
    const stamp = files && stampOfAll(files, began);
    if (files && stamp) answers.set(key, { value, files, stamp });
    return value;
  };
}
