import type { SqlTransaction } from "../../store/database.ts";
import type { Viewer } from "../../store/visibility.ts";
import type { Notice } from "./notices.ts";

/** Somewhere to send to. Settings shows `label`, so it holds no secret. */
export type Destination = { id: string; label: string };

export type Listener = Destination & { wants: readonly Notice["type"][] };

/** One try at sending one message. */
export type Delivery<Own> = {
  /** The same on every try. */
  id: number;
  destination: Destination;
  message: Notice | Own;
  /** Aborts when the try has taken too long, or the server closes. */
  signal: AbortSignal;
  /** What `remember` was given for this destination and the notice's wait. */
  reference: string | undefined;
  /** Keeps a value, such as a posted message's id, until the wait's `settled` notice has been delivered. */
  remember(reference: string): Promise<void>;
};

/** `Own` is the messages that it enqueues itself. */
export type Channel<Own extends { type: string } = never> = {
  /** Called inside each commit that has a notice. It must be quick, and must neither throw nor use `prisma`. */
  listeners(tx: SqlTransaction): Listener[] | Promise<Listener[]>;
  /** The member who alone reads what is sent there. Without one, it receives nothing about private flow runs. */
  readerOf?(destination: Destination): Promise<Viewer>;
  /** Throws a `DeliveryFailure`. "skipped" is for a message that is no longer worth sending. */
  send(delivery: Delivery<Own>): Promise<"sent" | "skipped">;
};
