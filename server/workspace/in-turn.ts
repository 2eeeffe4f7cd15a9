const queues = new Map<string, Promise<unknown>>();

/** Runs `work` once all earlier work with the same key has ended. */
export async function inTurn<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
  const turn = (queues.get(key) ?? Promise.resolve()).then(work, work);
  queues.set(key, turn);
  try {
    return await turn;
  } finally {
    if (queues.get(key) === turn) queues.delete(key);
  }
}

const waiting = new Map<string, Promise<unknown>>();

/**
 * `inTurn` for a read that many want at once. Those who wait for the same `question` share one answer, which is still
 * read after each of them asked.
 */
export function inSharedTurn<Result>(
  key: string,
  question: string,
  read: () => Promise<Result>,
): Promise<Result> {
  const name = `${key}\0${question}`;
  const turn =
    waiting.get(name) ??
    inTurn(key, () => {
      waiting.delete(name);
      return read();
    });
  waiting.set(name, turn);
  return turn as Promise<Result>;
}
