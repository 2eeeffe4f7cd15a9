import { hash } from "node:crypto";
import { stringify } from "yaml";
import type { Actor } from "../engine/events.ts";
import { Refusal } from "../errors.ts";
import { beginFlowRun } from "../flow-runs/start-flow-run.ts";
import type { Flow } from "../flows/flow.ts";
import { limits } from "../limits.ts";
import { maskOf } from "../secrets/mask-typed.ts";
import type { Alarm } from "../store/alarm.ts";
import type { Core } from "../store/core.ts";
import { type FlowRunHead, NO_PROJECT } from "../store/flow-run.ts";
import type { Mask } from "../text/mask.ts";
import { oneLine } from "../text/shorten.ts";
import type { ParsedSession, SessionName } from "./protocol.ts";

/** One call from a hook. `signal` aborts when it can no longer be answered. */
export type Call = {
  app: Core & { leases: Alarm };
  actor: Actor & { kind: "person" };
  signal: AbortSignal;
};

/** What hooks report is not something that a person did, so it stays out of the audit log. */
export const theTerminal: Actor = { kind: "system", name: "The terminal" };

export const SESSION_STEP = "terminal";

const description = "A session in a terminal";
const prompt = "Whatever its owner types in the terminal.";
const text = { type: "string", required: true } as const;

/** Its one step is never run here: the agent works on its owner's machine. */
const flow: Flow = {
  description,
  args: { folder: text, machine: text },
  workspace: "project",
  propose: "on_request",
  steps: [
    {
      id: SESSION_STEP,
      kind: "prompt",
      prompt,
      permissions: "ask",
      context: "fresh",
      next: [{ to: "end" }],
      max_runs: 1,
      retries: 0,
      timeout_ms: 0,
    },
  ],
};
const source = stringify({ description, steps: { [SESSION_STEP]: { prompt } } });

export const startKeyOf = ({ id }: { id: number }) => `terminal:${id}`;

const keyOf = ({ actor }: Call, { agent, id }: SessionName) =>
  hash("sha256", JSON.stringify([actor.id, agent, id]), "base64url");

export function placeOf(mask: Mask, { folder, branch, machine }: ParsedSession) {
  const line = (text: string) => oneLine(mask.text(text), limits.title);
  return { folder: line(folder), branch: line(branch ?? "") || null, machine: line(machine) };
}

async function flowRunOf({ flowRuns }: Core, lease: { id: number }): Promise<FlowRunHead | undefined> {
  return (await flowRuns.heads({ where: { startKey: startKeyOf(lease) } }))[0];
}

/**
 * Renews a session's lease, counted from the end of a poll of `wait` seconds, and returns its flow run. A session
 * that is unknown or has ended gets a new one. One that a person has stopped stays stopped.
 */
export async function openSession(call: Call, session: ParsedSession, wait = 0): Promise<FlowRunHead> {
  const { app, actor } = call;
  const { terminalSession } = app.db.prisma;
  const key = keyOf(call, session);
  const until = new Date(Date.now() + (wait + session.lease) * 1000);
  const known = await terminalSession.findUnique({ where: { key } });
  if (!known && (await terminalSession.count({ where: { memberId: actor.id } })) >= limits.terminal.sessions)
    throw new Refusal("too_large", `A member can have at most ${limits.terminal.sessions} open sessions.`);
  // A short call must not cut the lease of a poll that is still open.
  const lease =
    known && known.until >= until
      ? known
      : await terminalSession.upsert({
          where: { key },
          create: { key, memberId: actor.id, until },
          update: { until },
        });
  const head = (await flowRunOf(app, lease)) ?? (await begin(call, session, startKeyOf(lease)));
  if (head.state.status !== "done") return head;
  await terminalSession.deleteMany({ where: { id: lease.id } });
  return openSession(call, session, wait);
}

async function begin({ app, actor }: Call, session: ParsedSession, key: string): Promise<FlowRunHead> {
  const { agent } = session;
  const { folder, branch, machine } = placeOf(await maskOf(app, NO_PROJECT), session);
  const runnable = { name: `${agent} session`, flow, source };
  const input = { args: { folder, machine }, terminal: { agent, folder, branch, machine } };
  const head = await beginFlowRun(
    app,
    { projectId: NO_PROJECT, runnable, input, key, origin: { type: "terminal" } },
    actor,
  );
  app.leases.ring();
  return head;
}

/** The terminal has answered first. Without a `request_id`, that goes for all its requests. */
export async function withdraw(call: Call, session: SessionName, request_id?: string): Promise<void> {
  const { app } = call;
  const lease = await app.db.prisma.terminalSession.findUnique({ where: { key: keyOf(call, session) } });
  const head = lease && (await flowRunOf(app, lease));
  if (head) await app.flowRuns.dispatch(head.id, { type: "terminal_withdrew", request_id }, theTerminal);
}

export async function endSession(call: Call, session: SessionName): Promise<void> {
  const { app } = call;
  const lease = await app.db.prisma.terminalSession.findUnique({ where: { key: keyOf(call, session) } });
  if (!lease) return;
  const head = await flowRunOf(app, lease);
  if (head) await app.flowRuns.dispatch(head.id, { type: "terminal_closed" }, theTerminal);
  await app.db.prisma.terminalSession.deleteMany({ where: { id: lease.id } });
}

/** For the board's shared reads: whether it could show this member an open flow run that others do not see. */
export async function hasOpenSession({ db }: Core, memberId: string): Promise<boolean> {
  return (await db.prisma.terminalSession.count({ where: { memberId } })) > 0;
}
