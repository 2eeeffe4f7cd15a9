import type { OpenChannel } from "./outbox/outbox.ts";

/** Everything that the outbox delivers to, by the name that its rows carry. */
export const channels: Record<string, OpenChannel> = {};
