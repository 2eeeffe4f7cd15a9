import { EventEmitter, once } from "node:events";
import { listenerOf } from "../engine/messages.ts";
import type { Message } from "../engine/state.ts";
import type { FlowRunHead } from "../store/flow-run.ts";

/** `from` is the flow run that holds the message. */
export type Held = { from: number; message: Message };

/** What one run knows of the messages that are meant for its agent: its own flow run's, and those of the ones above. */
export class Mailbox {
  /** Its own flow run first, and the top one last. */
  readonly #line: number[];
  readonly #known = new Map<number, FlowRunHead>();
  readonly #changes = new EventEmitter();

  constructor(flowRun: FlowRunHead) {
    this.#line = [flowRun.id, ...flowRun.ancestors.toReversed()];
    this.update(flowRun);
  }

  update(head: FlowRunHead): void {
    // Not by version, which the transitions of one commit share.
    if (head.state.seq < (this.#known.get(head.id)?.state.seq ?? 0)) return;
    this.#known.set(head.id, head);
    this.#changes.emit("change");
  }

  async changed(signal: AbortSignal): Promise<void> {
    await once(this.#changes, "change", { signal });
  }

  /** Oldest first, the delivered ones included. None while a flow run waits for a person. */
  messages(): Held[] {
    const all: Held[] = [];
    for (const [index, from] of this.#line.entries()) {
      const head = this.#known.get(from);
      if (!head || listenerOf(head.flow, head.state) !== (index === 0 ? "agent" : "child")) break;
      all.push(...(head.state.messages ?? []).map((message) => ({ from, message })));
    }
    return all.sort((a, b) => a.message.at - b.message.at);
  }
}
