"use client";

import clsx from "clsx";
import { lazy, memo, Suspense } from "react";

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

const Parsed = lazy(() => import("./parsed-markdown").catch(() => ({ default: Plain })));

/** An agent's text: no raw HTML, no images, and only safe links. The parser loads when a text first needs it. */
export const Markdown = memo(function Markdown({
  children,
  className,
}: {
  children: string;
  className?: string;
}) {
  const plain = <Plain text={children} />;
  return (
    <div className={clsx("prose", className)}>
      {children.length <= LONGEST_PARSED && MARKUP.test(children) ? (
        <Suspense fallback={plain}>
          <Parsed text={children} />
        </Suspense>
      ) : (
        plain
      )}
    </div>
  );
});
