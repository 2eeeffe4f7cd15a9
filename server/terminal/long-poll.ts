import { accessChanges } from "../auth/access-changes.ts";
import type { FlowRunHead } from "../store/flow-run.ts";
import type { Call } from "./sessions.ts";

/** Looks at a flow run now and after each change, until `look` finds something or the seconds have passed. */
export async function longPoll<Found>(
  { app, actor, signal }: Call,
  id: number,
  seconds: number,
  look: (head: FlowRunHead) => Promise<Found | undefined>,
): Promise<Found | undefined> {
  let changed = Promise.withResolvers<void>();
  let over = seconds === 0;
  const end = () => {
    over = true;
    changed.resolve();
  };
  // The token may have been revoked, which the next call finds out.
  const onAccessChange = (memberId: string) => memberId === actor.id && end();
  const unsubscribe = app.signals.subscribe((news) => {
    if (news.type === "missed" || ("ids" in news && news.ids.includes(id))) changed.resolve();
  });
  const timer = setTimeout(end, seconds * 1000);
  signal.addEventListener("abort", end);
  accessChanges.on("changed", onAccessChange);
  try {
    do {
      if (signal.aborted) break;
      changed = Promise.withResolvers();
      const found = await look(await app.flowRuns.head(id));
      if (found !== undefined) return found;
      if (!over) await changed.promise;
    } while (!over);
    return undefined;
  } finally {
    unsubscribe();
    clearTimeout(timer);
    signal.removeEventListener("abort", end);
    accessChanges.off("changed", onAccessChange);
  }
}
