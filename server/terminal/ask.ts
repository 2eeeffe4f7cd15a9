import { hash } from "node:crypto";
import type { z } from "zod";
import { hasEnded, type TerminalAsked, type TerminalOutcome } from "../engine/state.ts";
import { terminalAgents } from "../engine/terminal-agents.ts";
import { Refusal } from "../errors.ts";
import { byteLength, formatLimit, limits } from "../limits.ts";
import { maskOf } from "../secrets/mask-typed.ts";
import type { Core } from "../store/core.ts";
import { NO_PROJECT } from "../store/flow-run.ts";
import { readEvents } from "../store/read-flow-runs.ts";
import { longPoll } from "./long-poll.ts";
import { keepQuiet, quietUntil } from "./presence.ts";
import type { AskReply, askSchema } from "./protocol.ts";
import { type Call, openSession, theTerminal } from "./sessions.ts";

type Ask = z.output<typeof askSchema>;

/** How long a hook has to poll again. */
const GRACE_MS = 10_000;

/** Raises a request's card unless it is known already, and waits for what becomes of it. */
export async function ask(call: Call, input: Ask): Promise<AskReply> {
  const { app, signal } = call;
  const { request_id: requestId, request, wait, away } = input;
  if (byteLength(request) > limits.terminal.request)
    throw new Refusal("too_large", `A request can be at most ${formatLimit(limits.terminal.request)}.`);
  const { id: flowRunId, state } = await openSession(call, input.session, wait);
  const { terminalPoll } = app.db.prisma;
  const poll = { flowRunId, requestId, until: new Date(Date.now() + wait * 1000 + GRACE_MS) };
  // No hook waits for a notice, so it lasts as long as its session.
  if (request.kind !== "notice")
    await terminalPoll.upsert({
      where: { flowRunId_requestId: { flowRunId, requestId } },
      create: poll,
      update: poll,
    });
  if (!state.terminal?.requests.some(({ id }) => id === requestId)) {
    const asked = { ...(await describe(app, input)), id: requestId, quietUntil: quietUntil(away) };
    await app.flowRuns.dispatch(flowRunId, { type: "terminal_asked", request: asked }, theTerminal);
    app.leases.ring();
  }

  const began = Date.now();
  const reply = await longPoll(call, flowRunId, wait, async (head): Promise<AskReply | undefined> => {
    const outcome = head.state.terminal?.outcomes.find(({ id }) => id === requestId);
    if (outcome) return replyTo(app, flowRunId, outcome);
    if (hasEnded(head.state)) return { status: "withdrawn" };
    await keepQuiet(app, head, away === undefined ? away : away + (Date.now() - began) / 1000);
    return undefined;
  });
  if (signal.aborted) {
    await terminalPoll.updateMany({ where: poll, data: { until: new Date(Date.now() + GRACE_MS) } });
    app.leases.ring();
  }
  return reply ?? { status: "pending" };
}

async function describe(core: Core, { request, session }: Ask): Promise<TerminalAsked> {
  const mask = await maskOf(core, NO_PROJECT);
  switch (request.kind) {
    case "permission": {
      const { kind, title, reason, ...what } = request;
      const isCommand = what.command !== undefined;
      // Of the text before it is masked, or two requests that differ in a secret would be one.
      const key = hash("sha256", JSON.stringify([session.folder, isCommand || title, what]), "base64url");
      const scope_label = isCommand ? "this exact command" : "this exact request";
      return { kind, permission: { ...mask.data({ title, reason, ...what }), key, scope: key, scope_label } };
    }
    case "question": {
      const options = request.options?.length ? [...new Set(mask.data(request.options))] : undefined;
      return {
        kind: "question",
        question: mask.text(request.question),
        options,
        strict: options && request.strict,
      };
    }
    case "notice": {
      const where = `Answer ${terminalAgents[session.agent].label} in the terminal`;
      return { kind: "notice", text: `${where}: ${mask.text(request.text)}` };
    }
  }
}

/** The words of a decision are stored once, in history. */
async function replyTo({ db }: Core, flowRunId: number, { status, seq }: TerminalOutcome): Promise<AskReply> {
  const [event] = await readEvents(db, flowRunId, [seq]);
  if (event && status === "allowed") return { status, by: event.actor };
  if (event?.type === "deny") return { status: "denied", by: event.actor, reason: event.reason };
  if (event?.type === "answer") return { status: "answered", by: event.actor, answer: event.answer };
  return { status: "withdrawn" };
}
