import type { Delivery, Image } from "./agent-task.ts";

export type Turn = {
  /** The turn's final message. */
  message: string;
  /** The input of its last call of the report tool. */
  submitted?: unknown;
  /** The agent ended its turn at a denied request, without a word, as some do. */
  endedAtDenial?: boolean;
  /** The turn was cancelled, to tell the agent something. */
  interrupted?: boolean;
  /** The agent may have dropped this turn from its conversation. */
  forgotten?: boolean;
};

/** An agent or a model, ready for prompts. */
export type Conversation = {
  /** `delivery` is the messages that the prompt includes. Throws when the turn ends in any way but the ordinary one. */
  say(prompt: string, delivery?: Delivery, images?: Image[]): Promise<Turn>;
  /** It still holds all that earlier runs told it. */
  remembers?: boolean;
  /** Where a report goes, in words for a nudge or a repair request. */
  howToReport: string;
};
