import { CopyButton } from "./copy-button";

/** The server's advice, with code in backticks. A command at its end gets a line of its own, ready to copy. */
export function Advice({ text }: { text: string }) {
  const [, advice = text, command] = /^(.*) Run `([^`]+)`\.$/.exec(text) ?? [];
  return (
    <>
      <span className="whitespace-pre-line">
        {[...advice.matchAll(/`([^`]+)`|[^`]+/g)].map(({ 0: words, 1: code, index }) =>
          code ? (
            <code key={index} className="select-all rounded bg-subtle px-1 py-px text-ink">
              {code}
            </code>
          ) : (
            words
          ),
        )}
      </span>
      {command && (
        <span className="mt-1.5 flex items-center rounded-md bg-subtle pr-1 text-ink">
          <code className="code-block flex-1">{command}</code>
          <CopyButton variant="ghost" square text={command} />
        </span>
      )}
    </>
  );
}
