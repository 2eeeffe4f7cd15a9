import { randomUUID } from "node:crypto";
import { type Member, requireRole } from "../../auth/roles.ts";
import { Refusal } from "../../errors.ts";
import type { Core } from "../../store/core.ts";
import type { ChatConfirmation } from "../../store/generated/sqlite/client.ts";
import { shorten } from "../../text/shorten.ts";
import { planTap } from "./buttons.ts";
import { helpText, parseCommand, type Request } from "./commands.ts";
import { INTERPRET_MS, interpret, interpreterName } from "./interpret.ts";
import { afterAddress, couldBeMeant } from "./meant-for-bot.ts";
import { carryOut, type Plan, planAction, planTake } from "./plans.ts";
import { CUT, inline } from "./quoting.ts";
import { list, openFlowRuns, show } from "./reads.ts";
import type { Heard, Post, ServiceName } from "./service.ts";
import { linkedMember, services } from "./services.ts";
import { carryOutStart, planStart, type StartPlan } from "./start-plans.ts";

const CONFIRM_WITHIN_MS = 5 * 60_000;
const LONGEST_PLAIN_WORDS = 2000;
const REPLACED = "Nothing was done. Someone else's request has replaced yours. Ask again.";

export type Turn = {
  core: Core;
  service: ServiceName;
  messageId: number;
  receivedAt: Date;
  heard: Heard;
  signal: AbortSignal;
  /** Keeps other servers off this message for that much longer. */
  holdFor(ms: number): Promise<void>;
};

/** Written in one transaction with the mark that the message has been handled. */
export type Outcome = {
  replies: Post[];
  /** The id of a confirmation that is over. */
  ends?: string;
  asks?: Omit<ChatConfirmation, "askedAt" | "afterMessage">;
};

const say = (...texts: string[]): Outcome => ({ replies: texts.map((text) => ({ text })) });

const isExpired = ({ askedAt }: ChatConfirmation, { receivedAt }: Turn) =>
  receivedAt.getTime() - askedAt.getTime() > CONFIRM_WITHIN_MS;

const actorOf = ({ id, name }: Member, { service }: Turn) => ({
  kind: "person" as const,
  id,
  name,
  via: service,
});

async function orRefusal(work: () => Promise<Outcome>, lead = ""): Promise<Outcome> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return say(lead + inline(error.message, 800));
  }
}

export async function respond(turn: Turn): Promise<Outcome> {
  const { core, service, heard } = turn;
  const member = await linkedMember(core, service, heard.user.id);
  if ("tap" in heard) return orRefusal(() => tapped(turn, member, heard.tap), "Nothing was done. ");
  if (!member) return say();

  const pending = await core.db.prisma.chatConfirmation.findUnique({ where: { service } });
  const own = pending?.userId === heard.user.id ? pending : undefined;
  const spoken = afterAddress(heard.text);
  const text = spoken ?? heard.text;
  if (text.trim().toLowerCase() === "yes") {
    if (own) return confirm(turn, member, own);
    const lost = pending?.replaced === heard.user.id && !isExpired(pending, turn);
    return lost ? say(REPLACED) : say();
  }

  const cancels = own !== undefined && !isExpired(own, turn);
  const outcome = await orRefusal(async () => {
    const addressed = spoken !== undefined || heard.addressed === true;
    const request = parseCommand(text) ?? (await readPlainWords(turn, text, addressed));
    if (request?.type === "take" || request?.type === "act" || request?.type === "start") {
      requireRole(member, "member");
      return ask(turn, member, await planOf(core, request));
    }
    return request && !cancels ? { replies: [await read(turn, request)] } : say();
  });
  if (cancels && !outcome.asks) outcome.replies.unshift({ text: "Canceled." });
  return { ...outcome, ends: own?.id };
}

async function readPlainWords(turn: Turn, text: string, addressed: boolean): Promise<Request | undefined> {
  const { core, messageId, signal } = turn;
  const unread = addressed
    ? ({ type: "usage", text: "I found no request in that. Type help for the commands." } as const)
    : undefined;
  if (text.length > LONGEST_PLAIN_WORDS) return unread;
  const open = await openFlowRuns(core, 40);
  if (!addressed && !couldBeMeant(text, open)) return undefined;
  try {
    const agent = interpreterName(core.settings());
    if (agent === undefined) return unread;
    await turn.holdFor(INTERPRET_MS);
    return (await interpret(core, { agent, text, open, messageId, signal })) ?? unread;
  } catch (error) {
    // It may have been chatter, which gets no reply.
    if (addressed || !(error instanceof Refusal)) throw error;
    return undefined;
  }
}

async function read(
  { core, service }: Turn,
  request: Exclude<Request, { type: "take" | "act" | "start" }>,
): Promise<Post> {
  const { maxLength } = services[service];
  switch (request.type) {
    case "list":
      return list(core, maxLength);
    case "show":
      return show(core, request.id, maxLength);
    case "help":
      return { text: helpText };
    case "usage":
      return { text: request.text };
  }
}

async function planOf(core: Core, request: Extract<Request, { type: "take" | "act" | "start" }>) {
  if (request.type === "start") return planStart(core, request);
  const head = await core.flowRuns.head(request.id);
  return request.type === "take" ? planTake(head) : planAction(head, request.action);
}

const question = ({ will }: Plan | StartPlan) => `I'll ${shorten(will, 950, CUT)}. Reply 'yes' to confirm.`;

async function ask(turn: Turn, member: Member, plan: Plan | StartPlan): Promise<Outcome> {
  const { core, service, heard } = turn;
  const before = await core.db.prisma.chatConfirmation.findUnique({ where: { service } });
  const replaces = before && before.userId !== heard.user.id && !isExpired(before, turn);
  const asks = {
    service,
    id: randomUUID(),
    userId: heard.user.id,
    memberId: member.id,
    plan: JSON.stringify(plan),
    requestedAt: heard.sentAt ?? null,
    confirmedBy: null,
    replaced: replaces ? before.userId : null,
  };
  return { ...say(question(plan)), asks };
}

async function confirm(turn: Turn, member: Member, pending: ChatConfirmation): Promise<Outcome> {
  const { core, messageId, heard } = turn;
  const { id, afterMessage, requestedAt, memberId } = pending;
  const plan: Plan | StartPlan = JSON.parse(pending.plan);
  // Sent before the bot had said what it would do, or meant for an older question and delivered late.
  if (messageId <= afterMessage || (heard.sentAt ?? Infinity) < (requestedAt ?? 0))
    return say(question(plan));
  if (isExpired(pending, turn))
    return { ...say("Nothing was done. That request expired after 5 minutes. Ask again."), ends: id };

  // The same message may claim it again, after a crash: what it then does is guarded against a second time.
  const { count } = await core.db.prisma.chatConfirmation.updateMany({
    where: { id, OR: [{ confirmedBy: null }, { confirmedBy: messageId }] },
    data: { confirmedBy: messageId },
  });
  if (count === 0) return say(REPLACED);
  const outcome = await orRefusal(async () => {
    if (member.id !== memberId) throw new Refusal("forbidden", "You are now linked to another member.");
    requireRole(member, "member");
    const actor = actorOf(member, turn);
    const changed = await (plan.type === "act"
      ? carryOut(core, plan, actor)
      : carryOutStart(core, plan, actor, `chat ${id}`));
    return say(`Done. ${changed}.`);
  }, "Nothing was done. ");
  return { ...outcome, ends: id };
}

/** A button names its action, so a tap is explicit. Only a stop, which cannot be undone, asks first. */
async function tapped(turn: Turn, member: Member | null, value: string): Promise<Outcome> {
  if (!member)
    throw new Refusal(
      "forbidden",
      "Whoever tapped is not linked to a member. An admin can link them in Settings, under Chat.",
    );
  requireRole(member, "member");
  const plan = await planTap(turn.core, value);
  if (plan.action === "stop") return ask(turn, member, plan);
  const changed = await carryOut(turn.core, plan, actorOf(member, turn));
  // Any other action shows in the wait's own message.
  return plan.action === "propose" ? say(`Done. ${changed}.`) : say();
}
