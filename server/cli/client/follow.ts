import { setTimeout as delay } from "node:timers/promises";
import type { HistoryItem } from "../../flow-runs/history.ts";
import { get, withRetries } from "./api.ts";

const MIN_PAUSE_MS = 100;
const MAX_PAUSE_MS = 1000;

/** The events after `after`, as far as history goes now. */
export async function* readHistory(id: number, after = 0): AsyncGenerator<HistoryItem> {
  for (let cursor: string | null = String(after); cursor !== null; ) {
    const page: { items: HistoryItem[]; next_cursor: string | null } = await get(`/flow-runs/${id}/history`, {
      cursor,
    });
    yield* page.items;
    cursor = page.next_cursor;
  }
}

/**
 * Calls `onEvent` once for each event, until the flow run has ended, and calls `between` after each look at history.
 * It polls, since a stream would not pass every proxy, and less often while nothing happens.
 */
export async function follow(
  id: number,
  onEvent: (event: HistoryItem) => void,
  between?: () => Promise<void>,
): Promise<void> {
  let seq = 0;
  let ended = false;
  for (let pauseMs = MIN_PAUSE_MS; ; pauseMs = Math.min(1.5 * pauseMs, MAX_PAUSE_MS)) {
    await withRetries(async () => {
      for await (const event of readHistory(id, seq)) {
        onEvent(event);
        seq = event.seq;
        ended ||= event.type === "ended";
        pauseMs = MIN_PAUSE_MS;
      }
      await between?.();
    });
    if (ended) return;
    await delay(pauseMs);
  }
}

export function exitCodeOf(status: string): number {
  return status === "done" ? 0 : status === "stopped" ? 2 : 1;
}
