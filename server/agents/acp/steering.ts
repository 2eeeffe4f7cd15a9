import { setImmediate as nextTick } from "node:timers/promises";
import type { AgentTask, Delivery } from "../agent-task.ts";
import type { AgentConnection } from "./connect-agent.ts";
import type { Listener } from "./listener.ts";
import { promptOf } from "./prompt-of.ts";
import type { Transcript } from "./transcript.ts";

type Steering = {
  task: AgentTask<unknown>;
  connection: AgentConnection;
  listener: Listener;
  transcript: Transcript;
  sessionId: string;
  /** The agent has advertised the steering extension. */
  acceptsSteering: boolean;
  acceptsImages: boolean;
  /** Is called just before a message joins the turn. */
  onSteer(): void;
};

/**
 * Passes on the messages that arrive during one turn. An agent that cannot take one into its turn is interrupted,
 * and gets it as its next prompt. Returns the function to call when the turn is over.
 */
export function steerTurn(steering: Steering): (finished: boolean) => Promise<void> {
  const { task, connection, listener, transcript, sessionId, acceptsSteering, onSteer } = steering;
  const over = new AbortController();
  /** The agent holds these until its tool calls end. If its turn is cut off first, it never reads them. */
  const queued: Delivery[] = [];
  const settle = (how: "confirm" | "putBack") => {
    for (const delivery of queued.splice(0)) delivery[how]();
  };
  transcript.onToolsEnded = () => task.signal.aborted || over.signal.aborted || settle("confirm");

  async function inject(delivery: Delivery): Promise<boolean> {
    const reply = await connection
      .request<{ outcome?: string }>("_session/steering", {
        sessionId,
        prompt: promptOf(delivery, steering.acceptsImages),
        // Or an agent whose turn has just ended would start one that nobody follows.
        _meta: { steering: { idleBehavior: "promptRequired" } },
      })
      .catch(() => undefined);
    return reply?.outcome === "injected";
  }

  async function passOn(): Promise<void> {
    for (const { messages } = task; messages; ) {
      await messages.arrival(over.signal);
      await listener.requestsAnswered(over.signal);
      // Lets the last answer go out first.
      await nextTick();
      if (over.signal.aborted) return;
      if (!acceptsSteering) return listener.interrupt();
      const delivery = await messages.take();
      if (!delivery) continue;
      if (over.signal.aborted) return delivery.putBack();
      onSteer();
      if (!(await inject(delivery))) {
        delivery.putBack();
        return over.signal.aborted ? undefined : listener.interrupt();
      }
      task.log({ type: "prompt", text: delivery.text });
      queued.push(delivery);
      if (!transcript.usesTool) settle("confirm");
    }
  }

  const passing = passOn().catch(() => {});
  return async (finished) => {
    over.abort();
    await passing;
    settle(finished ? "confirm" : "putBack");
  };
}
