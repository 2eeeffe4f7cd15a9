import { flowRunUrl } from "../../auth/address.ts";
import type { Core } from "../../store/core.ts";
import { shorten } from "../../text/shorten.ts";
import type { Delivery } from "../outbox/channel.ts";
import { DeliveryFailure } from "../outbox/failure.ts";
import type { Notice } from "../outbox/notices.ts";
import { proposalLines, waitCard } from "./cards.ts";
import { commandFor } from "./commands.ts";
import { describeDone, nameOf } from "./prepare-action.ts";
import { inline, quotedLines } from "./quoting.ts";
import type { Post, Reply, ServiceName } from "./service.ts";
import { chatSettings, services } from "./services.ts";

/** After this a question has expired, and an old reply would only hold up newer ones. */
const REPLY_LIFE_MS = 5 * 60_000;

/** A wait's message in the group, and the proposal that has been shown. */
type Posted = { id?: string; question: string; proposal?: number };

function settledCard(core: Core, notice: Notice & { type: "settled" }, { question }: Posted): Post {
  const { flow_run_id: id, flow: name, action, by, run_id } = notice;
  const outcome = action
    ? `${inline(by, 60)}: ${describeDone(action)}${run_id === null ? "" : ", as proposed"}.`
    : "It no longer waits for this.";
  return { text: [nameOf({ id, name }), question, outcome].join("\n"), link: flowRunUrl(core, id) };
}

export async function deliver(core: Core, delivery: Delivery<Reply>): Promise<"sent" | "skipped"> {
  const { destination, message, signal, reference } = delivery;
  const { open, maxLength } = services[destination.id.split(" ")[0] as ServiceName];
  const group = open(chatSettings(core));
  if (!group) return "skipped";
  const fitted = (post: Post) => ({
    ...post,
    text: shorten(post.text, maxLength - (post.link ? post.link.length + 1 : 0)),
  });

  if (message.type === "reply") {
    if (Date.now() - message.at > REPLY_LIFE_MS)
      throw new DeliveryFailure("It could not be sent within 5 minutes.", { final: true });
    await group.post(fitted(message.post), signal);
    return "sent";
  }

  const posted: Posted | undefined = reference === undefined ? undefined : JSON.parse(reference);
  if (message.type === "settled") {
    if (!posted?.id) return "skipped";
    await group.edit?.(posted.id, fitted(settledCard(core, message, posted)), signal);
    return "sent";
  }

  if (message.type === "ended") return "skipped";
  const head = await core.flowRuns.head(message.flow_run_id);
  const { wait } = head.state;
  const proposal = wait?.proposal?.run_id;
  if (wait?.id !== message.wait_id) return "skipped";
  const question = quotedLines(wait.question, 600);
  const isNews =
    message.type === "reworded"
      ? posted?.id && posted.question !== question
      : !posted || posted.proposal !== proposal;
  if (!isNews) return "skipped";
  const card = await waitCard(core, head, wait, maxLength);
  let id = posted?.id;
  if (!posted) id = await group.post(fitted(card), signal);
  else if (id && group.edit) await group.edit(id, fitted(card), signal);
  else {
    const lines = [
      nameOf(head),
      ...proposalLines(wait, maxLength * 0.6),
      `Type: ${commandFor("take", head.id)}`,
    ];
    await group.post(fitted({ text: lines.join("\n"), link: card.link }), signal);
  }
  await delivery.remember(JSON.stringify({ id, proposal, question } satisfies Posted));
  return "sent";
}
