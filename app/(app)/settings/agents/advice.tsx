/** The server's advice, with what it puts in backticks set as code. One click selects a whole command. */
export function Advice({ text }: { text: string }) {
  return (
    <span className="whitespace-pre-line">
      {[...text.matchAll(/`([^`]+)`|[^`]+/g)].map(({ 0: words, 1: code, index }) =>
        code ? (
          <code key={index} className="select-all rounded bg-subtle px-1 py-px text-ink">
            {code}
          </code>
        ) : (
          words
        ),
      )}
    </span>
  );
}
