/** What an outgoing webhook can be sent, by the notice behind it. */
export const eventTypes = {
  wait: "wait.opened",
  proposal: "wait.proposed",
  settled: "wait.settled",
  ended: "flow_run.ended",
} as const;

export type EventType = (typeof eventTypes)[keyof typeof eventTypes];

export const usualEvents: EventType[] = [eventTypes.wait, eventTypes.ended];
