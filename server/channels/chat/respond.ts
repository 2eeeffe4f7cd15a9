import { randomUUID } from "node:crypto";
import { flowRunUrl } from "../../auth/address.ts";
import { type Member, requireRole } from "../../auth/roles.ts";
import { includesWhole, showsWhole } from "../../engine/agreement.ts";
import { expectWait } from "../../engine/check-action.ts";
import { Refusal } from "../../errors.ts";
import type { Core } from "../../store/core.ts";
import type { ChatConfirmation } from "../../store/generated/sqlite/client.ts";
import { requireVisible } from "../../store/visibility.ts";
import { asText } from "../../text/as-text.ts";
import { shorten } from "../../text/shorten.ts";
import { prepareTap } from "./buttons.ts";
import { waitCard } from "./cards.ts";
import { helpText, parseCommand, type Request } from "./commands.ts";
import { INTERPRET_MS, interpret, interpreterName } from "./interpret.ts";
import { linkedMember, readerOf } from "./links.ts";
import { afterAddress, couldBeMeant } from "./meant-for-bot.ts";
import {
  actionOf,
  type PreparedAction,
  performAction,
  prepareAction,
  prepareTake,
} from "./prepare-action.ts";
import { type PreparedMessage, performMessage, prepareMessage } from "./prepare-message.ts";
import { type PreparedStart, performStart, prepareStart } from "./prepare-start.ts";
import { CUT, inline, unquoted } from "./quoting.ts";
import { list, openFlowRuns, show } from "./reads.ts";
import type { Incoming, Post, ServiceName } from "./service.ts";
import { chatSettings, services } from "./services.ts";

const CONFIRM_WITHIN_MS = 5 * 60_000;
const LONGEST_PLAIN_WORDS = 2000;
const REPLACED = "Nothing was done. Someone else's request has replaced yours. Ask again.";

type Prepared = PreparedAction | PreparedStart | PreparedMessage;

/** A request that changes something, and so needs a yes. */
type Change = Extract<Request, { type: "take" | "act" | "start" | "message" }>;

const isChange = (request: Request): request is Change =>
  ["take", "act", "start", "message"].includes(request.type);

export type Turn = {
  core: Core;
  service: ServiceName;
  messageId: number;
  receivedAt: Date;
  incoming: Incoming;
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
  const { core, service, incoming } = turn;
  const member = await linkedMember(core, service, incoming.user.id);
  if ("tap" in incoming) return orRefusal(() => tapped(turn, member, incoming.tap), "Nothing was done. ");
  if (!member || (await isForOtherBot(turn, incoming.bot))) return say();

  const pending = await core.db.prisma.chatConfirmation.findUnique({ where: { service } });
  const own = pending?.userId === incoming.user.id ? pending : undefined;
  const spoken = afterAddress(incoming.text);
  const text = spoken ?? incoming.text;
  if (text.trim().toLowerCase() === "yes") {
    if (own) return confirm(turn, member, own);
    const lost = pending?.replaced === incoming.user.id && !isExpired(pending, turn);
    return lost ? say(REPLACED) : say();
  }

  const cancels = own !== undefined && !isExpired(own, turn);
  const outcome = await orRefusal(async () => {
    const addressed = spoken !== undefined || incoming.addressed === true;
    const request = parseCommand(text) ?? (await readPlainWords(turn, text, addressed));
    if (request && "id" in request) await requireVisible(core, await readerOf(core, service), request.id);
    if (request && isChange(request)) {
      requireRole(member, "member");
      return ask(turn, member, await prepareRequest(turn, request, text));
    }
    return request && !cancels ? { replies: [await read(turn, request)] } : say();
  });
  if (cancels && !outcome.asks) outcome.replies.unshift({ text: "Canceled." });
  return { ...outcome, ends: own?.id };
}

/** Where the service does not say who the bot is, the command counts as its own: it still needs a yes. */
async function isForOtherBot({ core, service, signal }: Turn, bot: string | undefined): Promise<boolean> {
  if (bot === undefined) return false;
  const group = services[service].open(chatSettings(core));
  const ownName = await group
    ?.identify?.(AbortSignal.any([signal, AbortSignal.timeout(5000)]))
    .catch(() => undefined);
  return ownName !== undefined && ownName.toLowerCase() !== bot.toLowerCase();
}

async function readPlainWords(turn: Turn, text: string, addressed: boolean): Promise<Request | undefined> {
  const { core, messageId, signal } = turn;
  const unread = addressed
    ? ({ type: "usage", text: "I found no request in that. Type help for the commands." } as const)
    : undefined;
  if (text.length > LONGEST_PLAIN_WORDS) return unread;
  const open = await openFlowRuns(core, await readerOf(core, turn.service), 40);
  if (!addressed && !couldBeMeant(text, open)) return undefined;
  try {
    const agent = interpreterName(core);
    if (agent === undefined) return unread;
    await turn.holdFor(INTERPRET_MS);
    return (await interpret(core, { agent, text, open, messageId, signal })) ?? unread;
  } catch (error) {
    // It may have been chatter, which gets no reply.
    if (addressed || !(error instanceof Refusal)) throw error;
    return undefined;
  }
}

async function read({ core, service }: Turn, request: Exclude<Request, Change>): Promise<Post> {
  const { maxLength } = services[service];
  switch (request.type) {
    case "list":
      return list(core, await readerOf(core, service), maxLength);
    case "show":
      return show(core, request.id, maxLength);
    case "help":
      return { text: helpText };
    case "usage":
      return { text: request.text };
  }
}

/** Refuses what the bot's question could not show whole. The sender's own words, `typed`, need no showing. */
async function prepareRequest(turn: Turn, request: Change, typed: string) {
  const { core, service } = turn;
  const shown = (prepared: Prepared) => `${unquoted(question(prepared, turn))}\n${typed}`;
  if (request.type === "start") {
    const prepared = await prepareStart(core, request, services[service].maxLength - 250);
    const values = "line" in request ? [] : Object.values(request.args ?? {}).map(asText);
    if (includesWhole(shown(prepared), values)) return prepared;
    throw new Refusal(
      "too_large",
      "Its arguments are too long to confirm here. Start it with /flow, or on the board.",
    );
  }
  const head = await core.flowRuns.head(request.id);
  if (request.type === "message") {
    const prepared = prepareMessage(head, request.text, services[service].maxLength - 300);
    if (includesWhole(shown(prepared), [request.text])) return prepared;
    throw notShownWhole(core, head.id);
  }
  const prepared = request.type === "take" ? prepareTake(head) : prepareAction(head, request.action);
  const { wait } = head.state;
  const action = wait && actionOf(prepared, wait);
  if (action && !showsWhole(shown(prepared), wait, action, true)) throw notShownWhole(core, head.id);
  return prepared;
}

const notShownWhole = (core: Core, id: number) =>
  new Refusal(
    "too_large",
    `That cannot be shown whole in chat. Read it and decide at ${flowRunUrl(core, id)}`,
  );

const question = ({ will }: Prepared, { service }: Turn) =>
  `I'll ${shorten(will, services[service].maxLength - 50, CUT)}. Reply 'yes' to confirm.`;

async function ask(turn: Turn, member: Member, prepared: Prepared): Promise<Outcome> {
  const { core, service, incoming } = turn;
  const before = await core.db.prisma.chatConfirmation.findUnique({ where: { service } });
  const replaces = before && before.userId !== incoming.user.id && !isExpired(before, turn);
  const asks = {
    service,
    id: randomUUID(),
    userId: incoming.user.id,
    memberId: member.id,
    plan: JSON.stringify(prepared),
    requestedAt: incoming.sentAt ?? null,
    confirmedBy: null,
    replaced: replaces ? before.userId : null,
  };
  return { ...say(question(prepared, turn)), asks };
}

async function confirm(turn: Turn, member: Member, pending: ChatConfirmation): Promise<Outcome> {
  const { core, messageId, incoming } = turn;
  const { id, afterMessage, requestedAt, memberId } = pending;
  const prepared: Prepared = JSON.parse(pending.plan);
  // Sent before the bot had said what it would do, or meant for an older question and delivered late.
  if (messageId <= afterMessage || (incoming.sentAt ?? Infinity) < (requestedAt ?? 0))
    return say(question(prepared, turn));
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
    if ("id" in prepared) await requireVisible(core, await readerOf(core, turn.service), prepared.id);
    const actor = actorOf(member, turn);
    const changed = await (prepared.type === "act"
      ? performAction(core, prepared, actor)
      : prepared.type === "message"
        ? performMessage(core, prepared, actor, `chat ${id}`)
        : performStart(core, prepared, actor, `chat ${id}`));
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
  const prepared = await prepareTap(turn.core, await readerOf(turn.core, turn.service), value);
  if (prepared.action === "stop") return ask(turn, member, prepared);
  await requireButton(turn, prepared.id, value);
  const changed = await performAction(turn.core, prepared, actorOf(member, turn));
  // Any other action shows in the wait's own message.
  return prepared.action === "propose" ? say(`Done. ${changed}.`) : say();
}

/** A message that an earlier version posted may have a button for text that it cut. */
async function requireButton({ core, service }: Turn, id: number, value: string): Promise<void> {
  const head = await core.flowRuns.head(id);
  const wait = expectWait(head.state, Number(value.split(":")[1]));
  const { buttons } = await waitCard(core, head, wait, services[service].maxLength, { withSize: false });
  if (!buttons?.some((button) => button.value === value)) throw notShownWhole(core, id);
}
