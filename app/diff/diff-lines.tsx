import clsx from "clsx";
import { MessageSquarePlus, Plus } from "lucide-react";
import { Fragment, type KeyboardEvent, memo, useCallback, useMemo, useState } from "react";
import type { Token } from "../code/highlight";
import { Button } from "../ui/button";
import { CommentBox } from "./comment-box";
import { anchorKey, anchorOf, type DiffLine, describeAnchor, type Hunk } from "./comments";
import type { Commenting } from "./use-commenting";
import { useHighlights } from "./use-highlights";

type Props = { path: string; hunks: Hunk[]; commenting: Commenting | null };

/** A file's lines are one stop for the Tab key, and the arrow keys move between them. */
function moveFocus(event: KeyboardEvent<HTMLElement>) {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const buttons = [...(event.currentTarget.closest("section")?.querySelectorAll("[data-line]") ?? [])];
  const next = by && buttons[buttons.indexOf(event.currentTarget) + by];
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  next.focus();
}

const endsInCr = ({ text }: DiffLine) => text.endsWith("\r");

export function DiffLines({ path, hunks, commenting }: Props) {
  const [touched, setTouched] = useState<DiffLine | null>(null);
  const highlights = useHighlights(path, hunks);
  const write = commenting?.write;
  const start = useCallback((line: DiffLine) => write?.(anchorOf(path, line), ""), [write, path]);
  const here = commenting?.comments.filter((comment) => comment.path === path) ?? [];
  const comments = new Map(here.map((comment) => [anchorKey(comment), comment]));

  // Where line ends differ, two lines may look the same and not be.
  const mixed = useMemo(() => new Set(hunks.flatMap(({ lines }) => lines.map(endsInCr))).size > 1, [hunks]);

  return hunks.map(({ header, lines }, hunk) => (
    <div key={header} className="font-mono text-xs">
      <p className="truncate bg-subtle px-3 py-1 text-muted">{header}</p>
      {lines.map((line, index) => {
        const comment = comments.size > 0 ? comments.get(anchorKey(anchorOf(path, line))) : undefined;
        return (
          <Fragment key={`${line.old_line} ${line.new_line}`}>
            <Line
              path={path}
              line={line}
              tokens={highlights?.get(line)}
              crlf={mixed && endsInCr(line)}
              first={hunk + index === 0}
              touched={touched === line && !comment}
              onTouch={commenting ? setTouched : undefined}
              onComment={commenting && !comment ? start : undefined}
            />
            {comment && commenting && <CommentBox comment={comment} commenting={commenting} />}
          </Fragment>
        );
      })}
    </div>
  ));
}

const looks = {
  context: { sign: " ", ground: "" },
  added: { sign: "+", ground: "bg-success-soft" },
  removed: { sign: "−", ground: "bg-danger-soft" },
};

type LineProps = {
  path: string;
  line: DiffLine;
  tokens?: Token[];
  crlf: boolean;
  first: boolean;
  touched: boolean;
  onTouch?(line: DiffLine): void;
  onComment?(line: DiffLine): void;
};

const Line = memo(function Line({ path, line, tokens, crlf, first, touched, onTouch, onComment }: LineProps) {
  const { sign, ground } = looks[line.type];
  const anchor = anchorOf(path, line);
  const number = "w-10 shrink-0 select-none pr-2 text-right text-muted";
  return (
    <>
      {/* A line is too low for a finger, so a tap only picks it, and a full-sized button follows. */}
      <div
        onPointerUp={() => onTouch?.(line)}
        className={clsx("group relative flex py-px", ground, touched && "touch:bg-line")}
      >
        <span className={clsx(number, "max-md:hidden")}>{line.old_line}</span>
        <span className={clsx(number, "max-md:hidden")}>{line.new_line}</span>
        <span className={clsx(number, "md:hidden")}>{anchor.line?.number}</span>
        <span className="w-5 shrink-0 select-none text-center text-muted">{sign}</span>
        <span className="min-w-0 flex-1 whitespace-pre-wrap pr-2 wrap-anywhere [tab-size:4]">
          {tokens?.length
            ? tokens.map(({ from, text, className }) =>
                className ? (
                  <span key={from} className={className}>
                    {text}
                  </span>
                ) : (
                  text
                ),
              )
            : line.text}
          {crlf && <em className="select-none text-muted"> (CRLF)</em>}
          {line.cut && <em className="text-muted"> … the rest of this line is cut</em>}
          {line.no_newline && <em className="select-none text-muted"> (no newline at the end)</em>}
        </span>
        {onTouch && (
          <button
            type="button"
            data-line
            tabIndex={first ? 0 : -1}
            aria-label={`Add a comment on ${describeAnchor(anchor)}`}
            onClick={() => onComment?.(line)}
            onKeyDown={moveFocus}
            className="absolute top-0 left-20 flex size-5 items-center justify-center rounded bg-ink text-surface opacity-0 focus-visible:opacity-100 group-hover:opacity-100 touch:hidden"
          >
            <Plus className="size-3.5" />
          </button>
        )}
      </div>
      {touched && (
        <div className="hidden border-y bg-canvas p-2 font-sans touch:block">
          <Button onClick={() => onComment?.(line)}>
            <MessageSquarePlus /> Comment on line {anchor.line?.number}
          </Button>
        </div>
      )}
    </>
  );
});
