/**
 * Runs work one pass at a time for each key. However many requests come during a pass, one more pass follows
 * it, so that none is missed.
 */
export class Passes<Key> {
  readonly #underWay = new Map<Key, { next?: () => Promise<unknown>; done?: Promise<void> }>();

  get size(): number {
    return this.#underWay.size;
  }

  /** Resolves when the key has no pass left. */
  request(key: Key, pass: () => Promise<unknown>): Promise<void> {
    const entry = this.#underWay.get(key) ?? {};
    this.#underWay.set(key, entry);
    entry.next = pass;
    entry.done ??= (async () => {
      try {
        // After a pause, so that `done` is set before a pass can ask for another.
        await undefined;
        while (entry.next) {
          const { next } = entry;
          entry.next = undefined;
          await next();
        }
      } finally {
        this.#underWay.delete(key);
      }
    })();
    return entry.done;
  }

  async idle(): Promise<void> {
    await Promise.allSettled([...this.#underWay.values()].map(({ done }) => done));
  }
}
