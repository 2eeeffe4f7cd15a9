import { useCallback, useState } from "react";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { useDraft } from "../client/draft";
import { draftName } from "../client/draft-name";
import { type Anchor, anchorKey, type Comment } from "./comments";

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
