import { Trash2 } from "lucide-react";
import { useCallback, useState } from "react";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { useDraft } from "../client/draft";
import { draftName } from "../client/draft-name";
import { Button } from "../ui/button";
import { isComposing, Textarea } from "../ui/field";
import { type Anchor, anchorKey, type Comment, describeAnchor } from "./comments";

const none: Comment[] = [];

/** `write` with null removes the comment. `fresh` is the key of the one that was just added. */
export type Commenting = {
  comments: Comment[];
  fresh: string | null;
  write(anchor: Anchor, text: string | null): void;
};

/** Comments belong to the flow run, so a review can be begun before there is a wait to answer. */
export function useCommenting(flowRun: FlowRunSummary): Commenting {
  const [comments, save] = useDraft<Comment[]>(draftName("comments", flowRun));
  const [fresh, setFresh] = useState<string | null>(null);
  // `write` stays the same function, so that typing does not draw thousands of lines again.
  const write = useCallback(
    (anchor: Anchor, text: string | null) =>
      save((now) => {
        const at = now?.findIndex((comment) => anchorKey(comment) === anchorKey(anchor)) ?? -1;
        setFresh(at < 0 ? anchorKey(anchor) : null);
        return (now ?? []).toSpliced(
          at < 0 ? Infinity : at,
          1,
          ...(text === null ? [] : [{ ...anchor, text }]),
        );
      }),
    [save],
  );
  return { comments: comments ?? none, fresh, write };
}

/** A comment is a draft until the review is sent, so it has nothing to save. */
export function CommentBox({ comment, commenting }: { comment: Comment; commenting: Commenting }) {
  const where = describeAnchor(comment);
  return (
    <div className="flex items-start gap-1 border-y bg-canvas p-2 font-sans text-sm">
      <Textarea
        aria-label={`Comment on ${where}`}
        placeholder="What should change here?"
        autoFocus={commenting.fresh === anchorKey(comment)}
        value={comment.text}
        onKeyDown={(event) => {
          if (event.key !== "Escape" || isComposing(event)) return;
          // It leaves the comment, and not the dialog around it.
          event.preventDefault();
          event.currentTarget.blur();
        }}
        onChange={(event) => commenting.write(comment, event.target.value)}
      />
      <Button
        variant="ghost"
        square
        aria-label={`Remove the comment on ${where}`}
        onClick={() => commenting.write(comment, null)}
      >
        <Trash2 />
      </Button>
    </div>
  );
}
