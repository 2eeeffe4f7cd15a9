"use client";

import clsx from "clsx";
import { memo } from "react";
import { loadLater } from "./load-later";

/** Longer text is shown as it is, since some Markdown takes quadratic time to parse. */
const LONGEST_PARSED = 20_000;
/** What could be Markdown: within a line, or at its start. */
const MARKUP = /[*`~[|\\]|\b_|&#?\w+;|:\/\/|www\.|^(\t| {4}|[ \t]*([-+#>=]|\d+[.)]\s))/m;

function Plain({ text }: { text: string }) {
  const [, first, rest] = /^(.*?)(?:\n\n(.*))?$/s.exec(text) ?? [];
  return (
    <>
      <p className="whitespace-pre-wrap">{first}</p>
      {rest && <p className="whitespace-pre-wrap">{rest}</p>}
    </>
  );
}

/** Keeps the text's room while the parser loads. Meanwhile nothing on its card can be agreed to (see globals.css). */
function Parsing({ text }: { text: string }) {
  return (
    <p data-parsing className="invisible whitespace-pre-wrap">
      {text}
    </p>
  );
}

const Parsed = loadLater(async () => (await import("./parsed-markdown")).ParsedMarkdown, Parsing, Plain);

/** An agent's text: no raw HTML, no images, and only safe links. The parser loads when a text first needs it. */
export const Markdown = memo(function Markdown({
  children,
  className,
}: {
  children: string;
  className?: string;
}) {
  const Shown = children.length <= LONGEST_PARSED && MARKUP.test(children) ? Parsed : Plain;
  return (
    <div className={clsx("prose", className)}>
      <Shown text={children} />
    </div>
  );
});
