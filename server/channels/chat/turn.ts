import type { Member } from "../../auth/roles.ts";
import { Refusal } from "../../errors.ts";
import type { Core } from "../../store/core.ts";
import type { ChatConfirmation } from "../../store/generated/sqlite/client.ts";
import { inline } from "./quoting.ts";
import type { Incoming, Post, ServiceName } from "./service.ts";

export type Turn = {
  core: Core;
  service: ServiceName;
  messageId: number;
  receivedAt: Date;
  incoming: Incoming;
  signal: AbortSignal;
  /** Keeps other servers off this message for that much longer. */
  holdFor(ms: number): Promise<void>;
};

/** Written in one transaction with the mark that the message has been handled. */
export type Outcome = {
  replies: Post[];
  /** The id of a confirmation that is over. */
  ends?: string;
  asks?: Omit<ChatConfirmation, "askedAt" | "afterMessage">;
};

export const say = (...texts: string[]): Outcome => ({ replies: texts.map((text) => ({ text })) });

export const actorOf = ({ id, name }: Member, { service }: Turn) => ({
  kind: "person" as const,
  id,
  name,
  via: service,
});

export async function orRefusal(work: () => Promise<Outcome>, lead = ""): Promise<Outcome> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return say(lead + inline(error.message, 800));
  }
}
