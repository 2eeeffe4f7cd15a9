/** The longest tick of the clock that sets files' times. Two changes within one tick can get the same time. */
export const TICK_MS = 10;

/** A cache trusts a file's time only once it is this old, which leaves a margin over the tick. */
export const SETTLED_MS = 5 * TICK_MS;
