import type { SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk/unstable";
import { formatLimit, limits } from "../../limits.ts";
import type { LogEntry } from "../../store/run-log/log-entry.ts";
import type { Mask } from "../../text/mask.ts";
import { withoutMiddle } from "../../text/shorten.ts";

/** Room for the largest result, with its escapes and some words around it. */
const MAX_MESSAGE = 3 * limits.result;
const MAX_TOOL_TEXT = 64 * 1024;

/** Follows one turn: logs what the agent does, and keeps its final message and open tool calls. */
export class Transcript {
  readonly #log: (entry: LogEntry) => void;
  readonly #mask: Mask;
  readonly #calls = new Map<string, ToolCallUpdate>();
  #message = "";
  #messageId: string | null | undefined;
  #messageEnded = false;
  /** Whether the last message can still be about the next tool call. */
  #leadsIn = false;
  /** Whether a request was denied after the last thing that the agent said. */
  endsAtDenial = false;
  /** Whether its last request was denied, whatever it said after that. */
  lastDenied = false;
  /** Whether the agent has said or done anything. */
  begun = false;
  usedTools = false;
  completedTools = 0;
  onToolsEnded = (): unknown => undefined;

  constructor(log: (entry: LogEntry) => void, mask: Mask) {
    this.#mask = mask;
    this.#log = (entry) => {
      this.begun = true;
      log(entry);
    };
  }

  get usesTool(): boolean {
    return this.#calls.size > 0;
  }

  /** What it has said so far is no longer its last word. */
  forgetMessage(): void {
    this.#message = "";
  }

  finalMessage(): string {
    if (this.#message.length <= MAX_MESSAGE) return this.#message;
    throw new Error(
      `The agent's message is too long: a result may have up to ${formatLimit(limits.result)}.`,
    );
  }

  /** What the agent said just before the tool call that it now asks about. Only the first call gets it. */
  takeLeadIn(): string {
    const text = this.#leadsIn ? this.#message : "";
    this.#leadsIn = false;
    return text;
  }

  add(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
        if (update.content.type === "text") this.#addMessage(update.content.text, update.messageId);
        break;
      case "agent_thought_chunk":
        if (update.content.type === "text") this.#log({ type: "thought", text: update.content.text });
        break;
      case "tool_call":
        this.#messageEnded = true;
        this.addToolCall(update);
        break;
      case "tool_call_update":
        this.addToolCall(update);
        break;
      case "plan":
        this.#log({
          type: "plan",
          items: update.entries.map(({ content, status }) => ({ content, status })),
        });
        break;
    }
  }

  /** Returns all that is known of the call, since a permission request may hold no more than its id. */
  addToolCall(update: ToolCallUpdate): ToolCallUpdate {
    const { toolCallId: id, title, kind, status, rawInput, rawOutput, content } = update;
    this.usedTools = true;
    const earlier = this.#calls.get(id);
    const call = {
      ...earlier,
      ...present(update),
      toolCallId: id,
      _meta: { ...earlier?._meta, ...update._meta },
    };
    const ended = status === "completed" || status === "failed";
    this.#leadsIn &&= !ended;
    if (status === "completed") this.completedTools++;
    if (ended) this.#calls.delete(id);
    else this.#calls.set(id, call);
    if (!this.usesTool) this.onToolsEnded();

    // Masked before it is shortened, or part of a secret could be left.
    const shown = (value: unknown) => toolText(this.#mask.data(value));
    const output = ended ? shown(textOfContent(content) || rawOutput) : undefined;
    const entry = present({ title, kind, status, input: shown(rawInput), output });
    if (Object.keys(entry).length > 0) this.#log({ type: "tool", id, ...entry });
    return call;
  }

  #addMessage(text: string, messageId: string | null | undefined): void {
    const another = messageId && this.#messageId && messageId !== this.#messageId;
    if (another && !this.#messageEnded) this.#log({ type: "message", text: "\n\n" });
    this.#messageEnded ||= Boolean(another);
    this.#messageId = messageId;
    this.#log({ type: "message", text });
    if (text.trim()) {
      if (this.#messageEnded) this.#message = "";
      this.#messageEnded = false;
      this.#leadsIn = true;
      this.endsAtDenial = false;
    }
    if (this.#message.length <= MAX_MESSAGE) this.#message += text;
  }
}

export function textOfContent(content: ToolCallUpdate["content"]): string {
  return (content ?? [])
    .flatMap((part) => (part.type === "content" && part.content.type === "text" ? [part.content.text] : []))
    .join("\n");
}

function toolText(value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  return withoutMiddle(
    typeof value === "string" ? value.trim() : JSON.stringify(value, null, 2),
    MAX_TOOL_TEXT,
  );
}

type Present<Fields> = { [Name in keyof Fields]?: NonNullable<Fields[Name]> };

function present<Fields extends object>(fields: Fields): Present<Fields> {
  const entries = Object.entries(fields).filter(([, value]) => value !== undefined && value !== null);
  return Object.fromEntries(entries) as Present<Fields>;
}
