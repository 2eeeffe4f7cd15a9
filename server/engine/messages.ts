import { Refusal } from "../errors.ts";
import { stepOf } from "../flows/find-step.ts";
import type { Flow } from "../flows/flow.ts";
import { byteLength, formatLimit, limits } from "../limits.ts";
import type { Draft } from "./draft.ts";
import type { MessageInput, Said } from "./events.ts";
import { hasEnded, type Message, type Progress } from "./state.ts";
import { hasOneChildAtATime, ownKindOf } from "./steps.ts";
import { terminalAgents } from "./terminal-agents.ts";

const KEYS_KEPT = 50;

/** What people wrote that has not reached an agent, oldest first. */
export function undelivered({ messages = [] }: Pick<Progress, "messages">): Message[] {
  return messages.filter(({ delivered, text, attachments }) => !delivered && (text !== "" || attachments));
}

/** Who could be given a message at this moment: its own agent, or one in the child that it follows. */
export function listenerOf(flow: Flow, { run, wait }: Progress): "agent" | "child" | undefined {
  if (wait || run?.role !== "step" || run.phase === "parked") return undefined;
  const step = stepOf(flow, run.step);
  return ownKindOf(step) === "prompt" ? "agent" : hasOneChildAtATime(step) ? "child" : undefined;
}

export function checkMessage({ text }: Said): void {
  if (byteLength(text) > limits.answer)
    throw new Refusal("too_large", `The message is over the limit of ${formatLimit(limits.answer)}.`);
}

export function checkFiles({ terminal }: Progress, { attachments }: Pick<Said, "attachments">): void {
  if (terminal && attachments)
    throw new Refusal("invalid", "Files cannot be sent to a session in a terminal.");
}

/** Why no message can reach a terminal session, if that is so. */
export function whyUnreachable(state: Progress): string | undefined {
  if (!state.terminal) return undefined;
  if (hasEnded(state)) return "This session has ended, so no agent would get the message.";
  const { label, messages } = terminalAgents[state.terminal.agent];
  return messages ? undefined : `${label} cannot be sent messages from here. Type it in the terminal.`;
}

/** Keeps a message until an agent has it. */
export function keepMessage(
  draft: Draft,
  { key, ...said }: Said & Pick<Message, "since" | "followsUp">,
): void {
  const { state, stamp } = draft;
  state.messages = [...(state.messages ?? []), { ...said, id: stamp.id, by: stamp.actor.name, at: stamp.at }];
  if (key) state.messageKeys = [...(state.messageKeys ?? []), key].slice(-KEYS_KEPT);
}

export function onMessageInput(draft: Draft, input: MessageInput): void {
  switch (input.type) {
    case "message":
      send(draft, input);
      break;
    case "message_withdrawn":
      withdraw(draft, input);
      break;
    case "messages_taken":
      take(draft, input);
      break;
    case "messages_delivered":
      deliver(draft, input);
      break;
    case "messages_returned":
      takeBack(draft, input);
      break;
  }
}

type InputOf<Type> = MessageInput & { type: Type };

/** Dropped if it repeats a key, or if the flow run has ended. */
function send(draft: Draft, input: InputOf<"message">): void {
  const { state, flow } = draft;
  const said: Said = { text: input.text, key: input.key, attachments: input.attachments };
  checkMessage(said);
  checkFiles(state, said);
  if (said.key && state.messageKeys?.includes(said.key)) return;
  const unreachable = whyUnreachable(state);
  if (unreachable) throw new Refusal("action_not_available", unreachable);
  if (hasEnded(state)) return;
  if (undelivered(state).length >= limits.pendingMessages) {
    const problem = `${limits.pendingMessages} messages already wait for an agent, which is the limit.`;
    throw new Refusal("too_large", `${problem} Withdraw one, or send this one later.`);
  }
  draft.record(input, { step: state.step, message_id: draft.stamp.id });
  keepMessage(draft, said);
  if (state.run && listenerOf(flow, state)) draft.effects.push({ type: "tell", runId: state.run.id });
}

function withdraw(draft: Draft, input: InputOf<"message_withdrawn">): void {
  const { state } = draft;
  if (hasEnded(state))
    throw new Refusal("action_not_available", "The flow run has ended, so no agent will get this message.");
  const message = undelivered(state).find(({ id }) => id === input.message_id);
  if (!message || message.run !== undefined)
    throw new Refusal("conflict", "That message has already gone to the agent, or has been withdrawn.");
  draft.record(input, { step: state.step });
  state.messages = state.messages?.filter((each) => each !== message);
}

/** A run claims messages before it sends them, so that none is both withdrawn and sent. */
function take(draft: Draft, input: InputOf<"messages_taken">): void {
  const { state, flow } = draft;
  const { run_id: run, ids, child } = input;
  const listener = listenerOf(flow, state);
  const listens = child ? listener === "child" : listener === "agent" && state.run?.id === run;
  if (!listens && !(state.terminal && !hasEnded(state))) return;
  const isWanted = ({ id, delivered }: Message) => ids.includes(id) && !delivered;
  if (!state.messages?.some(isWanted)) return;
  draft.record(input, { step: state.step });
  state.messages = state.messages.map((message) => {
    const again = message.again || (message.run !== undefined && message.run !== run) || undefined;
    return isWanted(message) ? { ...message, run, again } : message;
  });
}

/** It counts even from a run that has just been paused or cut off, since its agent has them all the same. */
function deliver(draft: Draft, input: InputOf<"messages_delivered">): void {
  const { state } = draft;
  const isSent = ({ id, run, delivered }: Message) =>
    input.ids.includes(id) && run === input.run_id && !delivered;
  if (hasEnded(state) || !state.messages?.some(isSent)) return;
  const written = undelivered(state).filter(isSent).length;
  draft.record(input, { step: input.child ? state.step : input.to, written });
  const all = state.messages.map((each) => (isSent(each) ? { ...each, delivered: input.to } : each));
  const old = all.filter(({ delivered }) => delivered).slice(0, -limits.pendingMessages);
  state.messages = all.filter((message) => !old.includes(message));
}

function takeBack(draft: Draft, input: InputOf<"messages_returned">): void {
  const { state } = draft;
  const isReturned = ({ id, run }: Message) => input.ids.includes(id) && run === input.run_id;
  if (hasEnded(state) || !state.messages?.some(isReturned)) return;
  draft.record(input, { step: state.step });
  state.messages = state.messages.map((message) =>
    isReturned(message) ? { ...message, run: undefined, delivered: undefined, again: true } : message,
  );
}

/** A step that has its result needs no reminder of what it was told. */
export function forgetDelivered({ state }: Draft): void {
  if (!state.messages) return;
  const left = state.messages.filter(({ delivered }) => !delivered);
  state.messages = left.length > 0 ? left : undefined;
}
