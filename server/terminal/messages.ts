import type { z } from "zod";
import { undelivered } from "../engine/messages.ts";
import { hasEnded } from "../engine/state.ts";
import type { Core } from "../store/core.ts";
import { longPoll } from "./long-poll.ts";
import type { ListenReply, listenSchema } from "./protocol.ts";
import { type Call, openSession, SESSION_STEP, theTerminal } from "./sessions.ts";

/** A session has no run, so its hooks claim and confirm messages under this id. */
const byHooks = { run_id: 0, to: SESSION_STEP };

export async function confirmMessages({ flowRuns }: Core, id: number, ids: number[] = []): Promise<void> {
  if (ids.length > 0)
    await flowRuns.dispatch(id, { type: "messages_delivered", ...byHooks, ids }, theTerminal);
}

/** Waits for messages to the agent. Each is returned until a hook confirms it. */
export async function listen(call: Call, input: z.output<typeof listenSchema>): Promise<ListenReply> {
  const { app } = call;
  const { id } = await openSession(call, input.session, input.wait);
  await confirmMessages(app, id, input.received);
  const messages = await longPoll(call, id, input.wait, async ({ state }) => {
    if (hasEnded(state)) return state.status === "done" ? [] : undefined;
    const ids = undelivered(state).flatMap((message) => (message.run === undefined ? message.id : []));
    const taking = { type: "messages_taken", ...byHooks, ids } as const;
    const now = ids.length > 0 ? (await app.flowRuns.dispatch(id, taking, theTerminal)).flowRun.state : state;
    const taken = undelivered(now).filter(({ run }) => run !== undefined);
    return taken.length > 0 ? taken.map(({ id, text, by }) => ({ id, text, by })) : undefined;
  });
  return { messages: messages ?? [] };
}
