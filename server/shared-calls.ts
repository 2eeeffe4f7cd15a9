/**
 * Lets calls that overlap share one result: while a key's call is under way, later callers get its promise.
 * Keys are kept apart for each `owner`, such as a database.
 */
export function sharedCalls<Result>() {
  const byOwner = new WeakMap<object, Map<unknown, Promise<Result>>>();
  return (key: unknown, call: () => Promise<Result>, owner: object = byOwner): Promise<Result> => {
    const underWay = byOwner.get(owner) ?? new Map<unknown, Promise<Result>>();
    const result = underWay.get(key) ?? call().finally(() => underWay.delete(key));
    byOwner.set(owner, underWay.set(key, result));
    return result;
  };
}
