import { type Member, requireRole } from "../../auth/roles.ts";
import { expectWait } from "../../engine/check-action.ts";
import { Refusal } from "../../errors.ts";
import { requireVisible } from "../../store/visibility.ts";
import { prepareTap } from "./buttons.ts";
import { waitCard } from "./cards.ts";
import { helpText, parseCommand, type Request } from "./commands.ts";
import {
  ask,
  type Change,
  confirm,
  isChange,
  isExpired,
  notShownWhole,
  prepareRequest,
  REPLACED,
} from "./confirm.ts";
import { INTERPRET_MS, interpret, interpreterName } from "./interpret.ts";
import { linkedMember, readerOf } from "./links.ts";
import { afterAddress, couldBeMeant } from "./meant-for-bot.ts";
import { performAction } from "./prepare-action.ts";
import { list, openFlowRuns, show } from "./reads.ts";
import type { Post } from "./service.ts";
import { chatSettings, services } from "./services.ts";
import { actorOf, type Outcome, orRefusal, say, type Turn } from "./turn.ts";

const LONGEST_PLAIN_WORDS = 2000;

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

/** The tap names its own value, so this checks that the card really offers that button. */
async function requireButton({ core, service }: Turn, id: number, value: string): Promise<void> {
  const head = await core.flowRuns.head(id);
  const wait = expectWait(head.state, Number(value.split(":")[1]));
  const { buttons } = await waitCard(core, head, wait, services[service].maxLength, { withSize: false });
  if (!buttons?.some((button) => button.value === value)) throw notShownWhole(core, id);
}
