import { ChevronRight, MessageSquarePlus } from "lucide-react";
import { counted } from "@/server/text/counted.ts";
import type { Diff } from "@/server/workspace/read-diff.ts";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { ChangeCounts } from "./change-counts";
import { CommentBox } from "./comment-box";
import { DiffLines } from "./diff-lines";
import type { Commenting } from "./use-commenting";

type Props = {
  file: Diff["files"][number];
  open: boolean;
  onOpen(open: boolean): void;
  commenting: Commenting | null;
};

const modes: Record<string, string> = {
  "100644": "no longer executable",
  "100755": "executable",
  "120000": "symbolic link",
  "160000": "submodule",
};

export function FileDiff({ file, open, onOpen, commenting }: Props) {
  const { path, old_path, status, binary, hunks, lines_cut } = file;

  const onFile = commenting?.comments.find((comment) => comment.path === path && !comment.line);
  const remark =
    lines_cut > 0
      ? `${counted(lines_cut, "more line")} not shown. Read the rest with git.`
      : binary
        ? "A binary file."
        : hunks.length === 0 && "No lines changed.";

  return (
    <section className="card overflow-clip">
      <div className="sticky top-0 z-1 flex items-center bg-surface pr-1">
        <button
          type="button"
          aria-expanded={open}
          onClick={() => onOpen(!open)}
          className="group flex min-h-9 min-w-0 flex-1 items-center gap-2 px-2.5 py-1 text-left text-xs -outline-offset-2 touch:min-h-11"
        >
          <ChevronRight className="size-3.5 shrink-0 text-muted group-aria-expanded:rotate-90" />
          <span className="mr-auto min-w-0 font-mono font-medium wrap-anywhere">
            {old_path !== null && <span className="font-normal text-muted">{old_path} → </span>}
            {path}
          </span>{" "}
          {status !== "modified" && <Badge>{status}</Badge>}{" "}
          {file.mode && <Badge tone="warning">{modes[file.mode]}</Badge>}{" "}
          {!binary && <ChangeCounts added={file.added} removed={file.removed} />}
        </button>
        {commenting && (
          <Button
            variant="ghost"
            square
            aria-label={`Add a comment on ${path}`}
            title="Comment on the whole file"
            onClick={() => commenting.write({ path }, onFile?.text ?? "")}
          >
            <MessageSquarePlus />
          </Button>
        )}
      </div>
      {onFile && commenting && <CommentBox comment={onFile} commenting={commenting} />}
      {open && <DiffLines path={path} hunks={hunks} commenting={commenting} />}
      {open && remark && <p className="border-t px-3 py-2 text-xs text-muted">{remark}</p>}
    </section>
  );
}
