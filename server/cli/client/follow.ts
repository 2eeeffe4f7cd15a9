import { setTimeout as delay } from "node:timers/promises";
import type { HistoryItem } from "../../flow-runs/history.ts";
import { get, patiently } from "./api.ts";

const QUICKEST_MS = 100;
const SLOWEST_MS = 1000;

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
  for (let rest = QUICKEST_MS; ; rest = Math.min(1.5 * rest, SLOWEST_MS)) {
    await patiently(async () => {
      for await (const event of readHistory(id, seq)) {
        onEvent(event);
        seq = event.seq;
        ended ||= event.type === "ended";
        rest = QUICKEST_MS;
      }
      await between?.();
    });
    if (ended) return;
    await delay(rest);
  }
}

export function exitCodeOf(status: string): number {
  return status === "done" ? 0 : status === "stopped" ? 2 : 1;
}
