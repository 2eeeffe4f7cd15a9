import { ArrowDown, FileDiff as FileDiffIcon } from "lucide-react";
import { useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { counted } from "@/server/text/counted.ts";
import type { Diff } from "@/server/workspace/read-diff.ts";
import { Button } from "../ui/button";
import { Select } from "../ui/field";
import { Empty } from "../ui/query-state";
import { CommentBox } from "./comment-box";
import { anchorKey, anchorOf, describeAnchor, isWritten } from "./comments";
import { FileDiff } from "./file-diff";
import type { Commenting } from "./use-commenting";

/** Files start open until about this many lines are on the page. */
const OPEN_LINES = 1200;
/** A longer line wraps, and counts as several. */
const LINE_WIDTH = 160;
/** More than this many lines and files do not fit a screen, and get a bar to move by. */
const SCREENFUL = 30;

/** `onFinish` leads to the answer, where one can be given. */
type Props = { diff: Diff; commenting: Commenting | null; onFinish?(): void };

export function Files({ diff, commenting, onFinish }: Props) {
  const { files } = diff;
  const { shown, fitting } = useMemo(() => survey(diff), [diff]);
  const comments = commenting?.comments ?? [];
  const [chosen, setChosen] = useState(() => new Map(comments.map(({ path }) => [path, true])));
  const list = useRef<HTMLDivElement>(null);
  const isOpen = (path: string) => chosen.get(path) ?? fitting.has(path);
  const setOpen = (path: string, open: boolean) => setChosen(new Map(chosen).set(path, open));
  // Whatever will be sent is on the page, even where its line no longer is.
  const elsewhere = comments.filter((comment) => !shown.has(anchorKey(comment)));
  const written = comments.filter(isWritten).length;

  function goTo(path: string) {
    flushSync(() => setOpen(path, true));
    list.current?.children[files.findIndex((file) => file.path === path)]?.scrollIntoView();
  }

  return (
    <div className="flex flex-col gap-3">
      {files.length === 0 && <Empty icon={<FileDiffIcon />} title="No files have changed" />}
      {files.length > 0 && commenting && (
        <p className="text-xs text-muted">
          <span className="touch:hidden">Click the + beside a line to comment on it.</span>
          <span className="hidden touch:inline">Tap a line to comment on it.</span> Comments are kept as you
          type.
        </p>
      )}
      <div ref={list} className="flex flex-col gap-3 empty:hidden">
        {files.map((file) => (
          <FileDiff
            key={file.path}
            file={file}
            open={isOpen(file.path)}
            onOpen={(open) => setOpen(file.path, open)}
            commenting={commenting}
          />
        ))}
      </div>
      {diff.files_cut > 0 && (
        <p className="text-muted">
          {counted(diff.files_cut, "more file")} not shown. Read the rest with git.
        </p>
      )}
      {commenting && elsewhere.length > 0 && (
        <section aria-label="Comments on other lines" className="card overflow-clip">
          <p className="px-3 pt-2 font-medium">Comments on lines that this view does not show</p>
          {elsewhere.map((comment) => (
            <div key={anchorKey(comment)}>
              <p className="px-3 py-2 font-mono text-xs wrap-anywhere">
                <span className="text-muted">{describeAnchor(comment)}</span> {comment.line?.code}
              </p>
              <CommentBox comment={comment} commenting={commenting} />
            </div>
          ))}
        </section>
      )}

      {shown.size > SCREENFUL && (
        <div className="card sticky bottom-0 z-10 flex items-center gap-1.5 p-1.5 shadow-float">
          <Select
            aria-label="Go to a file"
            className="w-64"
            value=""
            options={files.map(({ path }) => path)}
            onChange={({ target }) => goTo(target.value)}
          >
            <option value="">{counted(files.length, "file")}</option>
          </Select>
          <Button
            variant="ghost"
            className="mr-auto"
            disabled={!files.some(({ path }) => isOpen(path))}
            onClick={() => setChosen(new Map(files.map(({ path }) => [path, false])))}
          >
            Fold all
          </Button>
          {written > 0 && (
            <span className="px-1 text-xs text-muted max-md:hidden">{counted(written, "comment")}</span>
          )}
          {onFinish && (
            <Button onClick={onFinish}>
              <ArrowDown />
              <span>
                Finish <span className="max-md:sr-only">the review</span>
              </span>
            </Button>
          )}
        </div>
      )}
    </div>
  );
}

/** Every place that a comment can be shown at, and the files that start open. */
function survey({ files }: Diff) {
  const [shown, fitting] = [new Set<string>(), new Set<string>()];
  let room = OPEN_LINES;
  for (const { path, hunks } of files) {
    const lines = hunks.flatMap((hunk) => hunk.lines);
    shown.add(anchorKey({ path }));
    for (const line of lines) shown.add(anchorKey(anchorOf(path, line)));
    const rows = lines.reduce((sum, { text }) => sum + 1 + Math.floor(text.length / LINE_WIDTH), 0);
    if (rows > room) continue;
    room -= rows;
    fitting.add(path);
  }
  return { shown, fitting };
}
