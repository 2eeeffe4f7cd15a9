import type { z } from "zod";
import { hasEnded } from "../engine/state.ts";
import { limits } from "../limits.ts";
import { maskOf } from "../secrets/mask-typed.ts";
import { NO_PROJECT } from "../store/flow-run.ts";
import { firstLine, oneLine, withoutMiddle } from "../text/shorten.ts";
import { confirmMessages } from "./messages.ts";
import { keepQuiet } from "./presence.ts";
import type { reportSchema } from "./protocol.ts";
import { type Call, openSession, placeOf, theTerminal } from "./sessions.ts";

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
