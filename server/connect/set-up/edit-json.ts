// jsonc-parser's own edits reformat the lines around them. These change no other character, so one undoes the other.
import { createScanner, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";

const endOf = (node: Node) => node.offset + node.length;
const splice = (text: string, from: number, to: number, put = "") =>
  text.slice(0, from) + put + text.slice(to);
const indentAt = (text: string, offset: number) =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0] ?? "";

/** Throws a SyntaxError that names the line. Comments are allowed. */
export function parseJson(text: string): Node {
  const errors: ParseError[] = [];
  // A byte order mark is no JSON, and a space in its place keeps the offsets.
  const root = parseTree(text.replace(/^\uFEFF/, " "), errors);
  const [first] = errors;
  if (root && !first) return root;
  const line = text.slice(0, first?.offset).split("\n").length;
  const problem = first ? printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&") : "Value expected";
  throw new SyntaxError(`line ${line}: ${problem.toLowerCase()}`);
}

/** Of two keys with the same name, the last counts, as in JSON.parse. */
export const member = (object: Node | undefined, key: string) =>
  object?.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1];

/** Adds a last item to an array, or with a `key` to an object, laid out like the rest of the file. */
export function append(text: string, parent: Node, value: unknown, key?: string): string {
  const last = parent.children?.at(-1);
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const close = endOf(parent) - 1;
  const at = text.slice(0, close).trimEnd().length;
  const label = key === undefined ? "" : `${JSON.stringify(key)}: `;
  const isOneLine = !text.slice(parent.offset, close).includes("\n");
  if (last && isOneLine) return splice(text, endOf(last), endOf(last), `, ${label}${JSON.stringify(value)}`);
  const outer = indentAt(text, parent.offset);
  const lines = `\n${label}${JSON.stringify(value, null, step)}`.replaceAll("\n", newline + outer + step);
  const added = splice(text, at, at, isOneLine ? lines + newline + outer : lines);
  return last ? splice(added, endOf(last), endOf(last), ",") : added;
}

/** Removes a value with its key, its comma and the space before it. */
export function remove(text: string, value: Node): string {
  const node = value.parent?.type === "property" ? value.parent : value;
  const { parent = node } = node;
  const siblings = parent.children ?? [];
  const before = siblings[siblings.indexOf(node) - 1];
  const start = text.slice(0, node.offset).trimEnd().length;
  if (siblings.length === 1) {
    const rest = text.slice(parent.offset + 1, start) + text.slice(endOf(node), endOf(parent) - 1);
    return splice(text, parent.offset + 1, endOf(parent) - 1, rest.trim() ? rest : "");
  }
  const comma = createScanner(text, true);
  comma.setPosition(endOf(before ?? node));
  comma.scan();
  const at = comma.getTokenOffset();
  // What follows on the same line must not end up inside a comment that ends the line before.
  const from =
    /^[ \t]*(\r?\n|,[ \t]*\r?\n)/.test(text.slice(endOf(node))) || start === at + 1 ? start : node.offset;
  return before
    ? splice(splice(text, from, endOf(node)), at, at + 1)
    : splice(splice(text, at, at + 1), from, endOf(node));
}
