import type { HistoryEvent } from "../engine/events.ts";
import type { Core } from "../store/core.ts";
import { readHistory } from "../store/read-flow-runs.ts";
import { asText } from "../text/as-text.ts";
import { withoutMiddle } from "../text/shorten.ts";

type WithTimes<Event> = Event extends unknown ? Omit<Event, "at" | "transition"> & { at: string } : never;
export type HistoryItem = WithTimes<HistoryEvent>;

export type HistoryRequest = {
  id: number;
  limit: number;
  after?: number;
  before?: number;
  newestFirst?: boolean;
};

// A page is read a few events at a time and ends early when it is full, since one result may be 8 MB.
const EVENTS_AT_ONCE = 25;
const PAGE_LENGTH = 16 * 1024 * 1024;

export async function readHistoryPage(
  core: Core,
  { id, limit, after, before, newestFirst }: HistoryRequest,
  trim = (event: HistoryEvent) => event,
) {
  const { state } = await core.flowRuns.head(id);
  let [low, high] = [after ?? 0, Math.min(before ?? Infinity, state.seq + 1)];
  const items: HistoryItem[] = [];
  for (let length = 0; low + 1 < high && items.length < limit && length < PAGE_LENGTH; ) {
    const take = Math.min(EVENTS_AT_ONCE, limit - items.length);
    const events = await readHistory(core.db.prisma, id, {
      where: { seq: { gt: low, lt: high } },
      take,
      newestFirst,
    });
    for (const event of events.map(trim)) {
      const { transition, ...shown } = event as HistoryEvent & { transition?: number };
      items.push({ ...shown, at: new Date(event.at).toISOString() });
      length += JSON.stringify(event).length;
    }
    if (newestFirst) high -= take;
    else low += take;
  }
  return { items, next_cursor: low + 1 < high ? String(items.at(-1)?.seq) : null };
}

const PREVIEW_LENGTH = 4000;

/** For pages, which must stay light however large a result is. */
export function withShortResult(event: HistoryEvent): HistoryEvent {
  if (!("result" in event)) return event;
  const text = asText(event.result);
  return text.length > PREVIEW_LENGTH ? { ...event, result: withoutMiddle(text, PREVIEW_LENGTH) } : event;
}
