import { LRUCache } from "lru-cache";
import { Refusal } from "../errors.ts";
import { limits } from "../limits.ts";
import type { Call } from "./sessions.ts";

const windows = new WeakMap<object, LRUCache<string, { calls: number }>>();

/** Keeps a hook in a loop from taking the server's time. Each server counts for itself. */
export function limitCalls({ app, actor }: Call): void {
  const byMember = windows.get(app.db) ?? new LRUCache({ max: 10_000, ttl: 60_000 });
  windows.set(app.db, byMember);
  const window = byMember.get(actor.id) ?? { calls: 0 };
  if (window.calls++ === 0) byMember.set(actor.id, window);
  if (window.calls <= limits.terminal.callsPerMinute) return;
  throw new Refusal(
    "rate_limited",
    `A member's terminals can make at most ${limits.terminal.callsPerMinute} calls a minute. Try again in a minute.`,
  );
}
