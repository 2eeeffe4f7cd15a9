import { randomUUID } from "node:crypto";
import { flowRunUrl } from "../../auth/address.ts";
import { type Member, requireRole } from "../../auth/roles.ts";
import { includesWhole, showsWhole } from "../../engine/agreement.ts";
import { Refusal } from "../../errors.ts";
import type { Core } from "../../store/core.ts";
import type { ChatConfirmation } from "../../store/generated/sqlite/client.ts";
import { requireVisible } from "../../store/visibility.ts";
import { asText } from "../../text/as-text.ts";
import { shorten } from "../../text/shorten.ts";
import type { Request } from "./commands.ts";
import { readerOf } from "./links.ts";
import {
  actionOf,
  type PreparedAction,
  performAction,
  prepareAction,
  prepareTake,
} from "./prepare-action.ts";
import { type PreparedMessage, performMessage, prepareMessage } from "./prepare-message.ts";
import { type PreparedStart, performStart, prepareStart } from "./prepare-start.ts";
import { CUT, unquoted } from "./quoting.ts";
import { services } from "./services.ts";
import { actorOf, type Outcome, orRefusal, say, type Turn } from "./turn.ts";

// A request that changes something is described first, and carried out only after a "yes".

const CONFIRM_WITHIN_MS = 5 * 60_000;
export const REPLACED = "Nothing was done. Someone else's request has replaced yours. Ask again.";

type Prepared = PreparedAction | PreparedStart | PreparedMessage;

/** A request that changes something, and so needs a yes. */
export type Change = Extract<Request, { type: "take" | "act" | "start" | "message" }>;

export const isChange = (request: Request): request is Change =>
  ["take", "act", "start", "message"].includes(request.type);

export const isExpired = ({ askedAt }: ChatConfirmation, { receivedAt }: Turn) =>
  receivedAt.getTime() - askedAt.getTime() > CONFIRM_WITHIN_MS;

/** Refuses what the bot's question could not show whole. The sender's own words, `typed`, need no showing. */
export async function prepareRequest(turn: Turn, request: Change, typed: string) {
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

export const notShownWhole = (core: Core, id: number) =>
  new Refusal(
    "too_large",
    `That cannot be shown whole in chat. Read it and decide at ${flowRunUrl(core, id)}`,
  );

const question = ({ will }: Prepared, { service }: Turn) =>
  `I'll ${shorten(will, services[service].maxLength - 50, CUT)}. Reply 'yes' to confirm.`;

export async function ask(turn: Turn, member: Member, prepared: Prepared): Promise<Outcome> {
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

export async function confirm(turn: Turn, member: Member, pending: ChatConfirmation): Promise<Outcome> {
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
