import type { ReactNode } from "react";
import ReactMarkdown, { type Components, type ExtraProps } from "react-markdown";
import remarkGfm from "remark-gfm";
import { lineLooks } from "../diff/line-looks";

function Link({ href, children }: { href?: string; children?: ReactNode }) {
  if (!href || !/^(https?:\/\/|mailto:)/i.test(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer" className="link">
      {children}
    </a>
  );
}

// An agent's headings are no part of the page's outline.
const Heading = ({ children }: { children?: ReactNode }) => <p className="font-semibold">{children}</p>;

function Code({ className, children }: { className?: string; children?: ReactNode }) {
  if (className !== "language-diff") return <code>{children}</code>;
  return (
    <code>
      {(String(children).match(/.*\n?/g) ?? []).map((line, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the lines have no identity but their place
        <span key={index} className={`-mx-2.5 block px-2.5 ${lineLooks[line.charAt(0)] ?? ""}`}>
          {line}
        </span>
      ))}
    </code>
  );
}

const components: Components = {
  ...Object.fromEntries(["h1", "h2", "h3", "h4", "h5", "h6"].map((tag) => [tag, Heading])),
  a: Link,
  code: Code,
  table: ({ children }) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div tabIndex={0} className="overflow-x-auto contain-inline-size">
      <table>{children}</table>
    </div>
  ),
  p: ({ children }) => <p className="whitespace-pre-line">{children}</p>,
  img: ({ alt }) => <span className="text-muted">[image{alt && `: ${alt}`}]</span>,
  input: ({ checked }) => (checked ? "☑" : "☐"),
};

/** The marks in `__init__.py` and `a*b*c` belong to a name, and a person may be asked to approve that name. */
function emphasis(Tag: "em" | "strong", text: string) {
  return ({ node, children }: ExtraProps & { children?: ReactNode }) => {
    const [from = 0, to = 0] = [node?.position?.start.offset, node?.position?.end.offset];
    const inName = text.startsWith("__", from) || /[A-Za-z\d]/.test(text.charAt(from - 1) + text.charAt(to));
    return inName ? text.slice(from, to) : <Tag>{children}</Tag>;
  };
}

export function ParsedMarkdown({ text }: { text: string }) {
  const marks = { em: emphasis("em", text), strong: emphasis("strong", text) };
  return (
    <ReactMarkdown remarkPlugins={[remarkGfm]} components={{ ...components, ...marks }}>
      {text}
    </ReactMarkdown>
  );
}
