import { addAbortListener } from "node:events";

/** Stops waiting for work that takes no signal. The work itself goes on, so it must be harmless by then. */
export async function untilAborted<Result>(
  signal: AbortSignal,
  work: () => Promise<Result>,
): Promise<Result> {
  signal.throwIfAborted();
  const { promise: aborted, reject } = Promise.withResolvers<never>();
  const listener = addAbortListener(signal, () => reject(signal.reason));
  try {
    return await Promise.race([work(), aborted]);
  } finally {
    listener[Symbol.dispose]();
  }
}
