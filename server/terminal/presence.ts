import { postponeWaitNotices } from "../channels/outbox/rows.ts";
import type { Core } from "../store/core.ts";
import type { FlowRunHead } from "../store/flow-run.ts";

/** Longer than a poll, so that the next one can tell of a key press before anyone is notified. */
const AWAY_AFTER_SECONDS = 45;
const WITHOUT_SIGNAL_SECONDS = 20;

/** When a person who last pressed a key `away` seconds ago counts as gone. */
export function quietUntil(away: number | undefined): number {
  const seconds = away === undefined ? WITHOUT_SIGNAL_SECONDS : AWAY_AFTER_SECONDS - Math.max(0, away);
  return Date.now() + Math.round(Math.max(0, seconds) * 1000);
}

/** Holds back the push and chat messages of a session's card while its owner is at the keyboard. */
export async function keepQuiet({ db }: Core, { id, state }: FlowRunHead, away: number | undefined) {
  if (state.wait && away !== undefined && away < AWAY_AFTER_SECONDS)
    await postponeWaitNotices(db, id, new Date(quietUntil(away)));
}
