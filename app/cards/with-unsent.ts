import { counted } from "@/server/text/counted.ts";
import { readDraft } from "../client/draft";
import { isWritten, type ReviewDraft, reviewDraftName, reviewText } from "../diff/comments";
import { confirm } from "../ui/confirm";
import { type Draft, typedIn } from "./action-draft";
import { type CardAction, type Waiting, withNote } from "./use-act";

/** Propose settles nothing, and Stop asks by itself. */
const isHarmless = ({ action: { action } }: CardAction) => action === "propose" || action === "stop";

const isOwnAnswer = ({ action, proposal }: CardAction) =>
  action.action === "answer" && proposal === undefined;

/** An option takes along the text in the open form. Any other button asks before it drops that. Null for no. */
export async function withTypedText(
  chosen: CardAction,
  draft: Draft | null,
  strict: boolean,
): Promise<CardAction | null> {
  if (chosen.from === "form" || isHarmless(chosen)) return chosen;
  const typed = typedIn(draft, strict).filter((text) => !Object.values(chosen.action).includes(text));
  if (typed.length === 0) return chosen;
  if (isOwnAnswer(chosen)) return { ...chosen, action: withNote(chosen.action, typed.join("\n\n")) };
  const description = "What you typed on this card is not sent.";
  return (await confirm({ title: "Go on without your text?", description, action: "Go on" })) ? chosen : null;
}

/** Asks before a card's button leaves a drafted review behind. Gives what to do then, or null for nothing. */
export async function withUnsentReview(flowRun: Waiting, chosen: CardAction): Promise<CardAction | null> {
  const draft = readDraft<ReviewDraft>(reviewDraftName(flowRun));
  const review = draft && reviewText(draft.remark, draft.comments);
  // A wait that takes no answer could take no review.
  if (!review || isHarmless(chosen) || !flowRun.needs_you.actions.includes("answer")) return chosen;

  const count = draft.comments.filter(isWritten).length;
  const unsent = `You have not sent your review${count > 0 ? `, with ${counted(count, "comment")}` : ""}.`;
  if (isOwnAnswer(chosen)) {
    const description = `${unsent} It goes beside the answer, as its note.`;
    const both = await confirm({ title: "Send your review too?", description, action: "Send both" });
    return both ? { ...chosen, review } : null;
  }
  const description = `${unsent} It stays a draft, and can be sent only with a later answer.`;
  return (await confirm({ title: "Go on without your review?", description, action: "Go on" }))
    ? chosen
    : null;
}
