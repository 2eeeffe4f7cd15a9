import { useRef, useState } from "react";
import type { ActionName } from "@/server/engine/actions.ts";
import { agreesToCard } from "@/server/engine/agrees-to-card.ts";
import { counted } from "@/server/text/counted.ts";
import { useAttachments } from "../attachments/use-attachments";
import { drafts, useDraft } from "../client/draft";
import { draftName } from "../client/draft-name";
import { type Comment, isWritten, reviewText } from "../diff/comments";
import { confirm } from "../ui/confirm";
import { unfold } from "../ui/folded";
import { toast } from "../ui/toast";
import { type Draft, type Fields, filledIn, withNote, withTyped } from "./action-draft";
import { type CardAction, type Other, useAct } from "./use-act";
import type { Waiting } from "./waiting";

/**
 * What has been typed and chosen for one wait, and how to act on it. Key the caller by the wait's id.
 * `onSettling` is called as an action that settles the wait is sent.
 */
export function useWait(flowRun: Waiting, onSettling?: () => void) {
  const wait = flowRun.needs_you;
  const questionRef = useRef<HTMLDivElement>(null);
  const name = draftName("wait", flowRun);
  const [draft, setDraft] = useDraft<Draft>(name);
  const attaching = useAttachments(name);
  const [opened, setOpened] = useState<{ times: number; at?: string }>({ times: 0 });
  const [alsoFor, setAlsoFor] = useState<Other[]>([]);
  const [askedToPropose, setAskedToPropose] = useState(false);
  const { act: send, busy, error } = useAct(flowRun, onSettling);

  /** An answer of one's own takes along all that was typed. Any other button first says what it leaves behind. */
  async function act(chosen: CardAction) {
    const { action, from } = chosen;
    const isTyped = from === "form" || from === "review";
    if (agreesToCard(wait, action, isTyped) && questionRef.current && unfold(questionRef.current))
      return toast("Part of this card was folded. Read it all, then press the button again.");
    if (attaching.uploading) return toast("A file is still being attached.");
    if (busy) return;
    if (action.action === "propose") setAskedToPropose(true);
    // Propose settles nothing, and Stop asks by itself.
    if (action.action === "propose" || action.action === "stop") return send(chosen);

    const commentsName = draftName("comments", flowRun);
    // A wait that takes no answer could take no review.
    const comments = wait.actions.includes("answer") ? drafts.get<Comment[]>(commentsName) : null;
    const review = reviewText("", comments ?? []);
    const isOwn =
      action.action === "answer" &&
      (chosen.proposal === undefined || !!wait.options?.includes(action.answer));
    const inAction = isTyped ? Object.keys(action) : [];
    const typed = withTyped(action, draft, isOwn, inAction);
    if (review && !chosen.inReview) {
      const description = `You have not sent ${counted(comments?.filter(isWritten).length ?? 0, "comment")} on the diff.`;
      const [title, button] = isOwn
        ? ["Send your review too?", "Send both"]
        : ["Go on without your review?", "Go on"];
      if (!(await confirm({ title, description, action: button }))) return;
    }
    const description =
      "What you typed on this card is not sent. It is kept for you, at the top of the page.";
    if (typed.leaves && !(await confirm({ title: "Go on without your text?", description, action: "Go on" })))
      return;

    const attachments = isOwn ? attaching.ids : undefined;
    // The review's own form has put the comments in the answer.
    const whole = isOwn && from !== "review" ? withNote(typed.action, review) : typed.action;
    return send({
      ...chosen,
      action: whole,
      proposal: whole === action && !attachments ? chosen.proposal : undefined,
      attachments,
      alsoFor: action.action === "answer" ? { others: alsoFor, action: typed.action } : undefined,
      drafts: {
        [name]: typed.sent,
        [`${name}:files`]: attachments && attaching.files,
        [commentsName]: isOwn ? comments : null,
      },
    });
  }

  function open(form: ActionName, fields: Fields = {}, at?: string) {
    setDraft((now) => filledIn(now, form, fields, wait));
    setOpened({ times: opened.times + 1, at });
  }

  return {
    acting: { act, busy },
    error,
    questionRef,
    draft,
    setDraft,
    attaching,
    open,
    opened,
    alsoFor,
    setAlsoFor,
    askedToPropose,
    setAskedToPropose,
  };
}

export type WaitState = ReturnType<typeof useWait>;
