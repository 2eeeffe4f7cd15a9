import { Trash2 } from "lucide-react";
import { Button } from "../ui/button";
import { isComposing, Textarea } from "../ui/field";
import { anchorKey, type Comment, describeAnchor } from "./comments";
import type { Commenting } from "./use-commenting";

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
