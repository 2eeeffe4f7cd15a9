import { useRef, useState } from "react";
import type { ActionName } from "@/server/engine/actions.ts";
import { agreesToCard } from "@/server/engine/agrees-to-card.ts";
import { useAttachments } from "../attachments/use-attachments";
import { dropDraft, useDraft } from "../client/draft";
import { reviewDraftName } from "../diff/comments";
import { unfold } from "../ui/folded";
import { toast } from "../ui/toast";
import type { Draft } from "./action-draft";
import { type CardAction, useAct, type Waiting } from "./use-act";
import { useRescue } from "./use-rescue";
import { withTypedText, withUnsentReview } from "./with-unsent";

/** What has been typed and chosen for one wait, and how to act on it. Key the caller by the wait's id. */
export function useWait(flowRun: Waiting) {
  const wait = flowRun.needs_you;
  const asked = useRef<HTMLDivElement>(null);
  const draftName = `wait:${wait.wait_id}:${wait.since}`;
  const [draft, setDraft] = useDraft<Draft>(draftName);
  const attaching = useAttachments(draftName);
  const [opened, setOpened] = useState<{ times: number; at?: string }>({ times: 0 });
  const [alsoFor, setAlsoFor] = useState<Waiting[]>([]);
  const [askedToPropose, setAskedToPropose] = useState(false);
  const {
    act: actOnWait,
    settled,
    busy,
    error,
  } = useAct(flowRun, ({ action, review }) => {
    if (action.action !== "propose") setDraft(null);
    if (action.action !== "propose") attaching.set([]);
    if (review) dropDraft(reviewDraftName(flowRun));
  });

  useRescue(flowRun, draftName, settled);

  const acting = {
    busy,
    async act(chosen: CardAction) {
      const agrees = agreesToCard(wait, chosen.action, chosen.from === "form");
      if (agrees && asked.current && unfold(asked.current))
        return toast("Part of this card was folded. Read it all, then press the button again.");
      if (attaching.uploading) return toast("A file is still being attached.");
      const withText = !busy && (await withTypedText(chosen, draft, wait.strict));
      const toSend = withText && (await withUnsentReview(flowRun, withText));
      if (!toSend) return;
      if (toSend.action.action === "propose") setAskedToPropose(true);
      return actOnWait(
        toSend.action.action === "answer" ? { ...toSend, alsoFor, attachments: attaching.ids } : toSend,
      );
    },
  };
  function open(form: ActionName, fields?: Draft["fields"], at?: string) {
    setDraft({ form, fields: { ...draft?.fields, ...fields } });
    setOpened({ times: opened.times + 1, at });
  }

  return {
    acting,
    error,
    asked,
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
