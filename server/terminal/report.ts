import type { z } from "zod";
import { undelivered } from "../engine/messages.ts";
import { hasEnded } from "../engine/state.ts";
import { limits } from "../limits.ts";
import { maskOf } from "../secrets/mask-typed.ts";
import type { Core } from "../store/core.ts";
import { NO_PROJECT } from "../store/flow-run.ts";
import { firstLine, oneLine, withoutMiddle } from "../text/shorten.ts";
import { longPoll } from "./long-poll.ts";
import { keepQuiet } from "./presence.ts";
import type { ListenReply, listenSchema, reportSchema } from "./protocol.ts";
import { type Call, openSession, placeOf, SESSION_STEP, theTerminal } from "./sessions.ts";

/** A session has no run, so its hooks claim and confirm messages under this id. */
const byHooks = { run_id: 0, to: SESSION_STEP };

async function confirmMessages({ flowRuns }: Core, id: number, ids: number[] = []): Promise<void> {
  if (ids.length > 0)
    await flowRuns.dispatch(id, { type: "messages_delivered", ...byHooks, ids }, theTerminal);
}

/** Takes note of where a session is and what it does. A report with no news only renews its lease. */
export async function report(call: Call, input: z.output<typeof reportSchema>): Promise<number> {
  const { app } = call;
  const head = await openSession(call, input.session);
  const { id, state } = head;
  if (hasEnded(state)) return id;
  await confirmMessages(app, id, input.received);
  await keepQuiet(app, head, input.away);
  const mask = await maskOf(app, NO_PROJECT);
  const { folder, branch } = placeOf(mask, input.session);
  const idle = input.state && input.state === "idle";
  const last_words =
    withoutMiddle(mask.text(input.last_words ?? "").trim(), limits.terminal.lastWords) || undefined;
  const title = !state.title && oneLine(firstLine(mask.text(input.prompt ?? "")), limits.title);
  await Promise.all([
    title && app.flowRuns.dispatch(id, { type: "edited", title }, theTerminal),
    app.flowRuns.dispatch(id, { type: "terminal_reported", folder, branch, idle, last_words }, theTerminal),
  ]);
  return id;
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
