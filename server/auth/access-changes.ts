import { EventEmitter } from "node:events";

/** Emits a member's id when a role, sign-in or token of theirs changes, so that open streams check again. */
export const accessChanges = new EventEmitter<{ changed: [memberId: string] }>().setMaxListeners(0);
