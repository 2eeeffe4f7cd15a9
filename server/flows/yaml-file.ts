import {
  type Alias,
  type Document,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  type Scalar,
  visit,
  type YAMLError,
  type YAMLMap,
} from "yaml";
import type { Json } from "./flow.ts";
import type { Path, Problem, Spot } from "./problem.ts";
import { type Shape, shapeOfChild, takes } from "./shape.ts";
import { booleanOf, quote } from "./wording.ts";

const MAX_DEPTH = 64;
/** Aliases can make a small file stand for a huge one. Each value counts 1, and text its length too. */
const MAX_EXPANDED = 2_000_000;

const QUOTE_IT = 'a value that starts with {{ or {% must be in quotes, as in "{{ args.task }}"';
const CUT_SHORT = "the # starts a comment; if the rest belongs to the text, put the text in quotes";

type Place = { key?: Node; value?: Node; children: Map<string, Place> };

class Unreadable extends Error {}

/** A YAML text as JSON, with the place of every value. `shape` says where a scalar is read as typed. */
export class YamlFile {
  /** Undefined when the text is too broken to check any further. */
  readonly data: Json | undefined;
  readonly problems: Problem[] = [];
  readonly warnings: Problem[] = [];
  readonly #source: string;
  readonly #lines = new LineCounter();
  readonly #root: Place = { children: new Map() };
  readonly #targets = new Map<Alias, Node | undefined>();
  #expanded = 0;

  constructor(source: string, shape: Shape) {
    this.#source = source.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
    const document = this.#parse();
    if (!document) return;
    try {
      this.#findAnchors(document);
      this.data = this.#read(document.contents, shape, this.#root, 0);
    } catch (error) {
      if (error instanceof RangeError) this.#add(0, `the file is nested more than ${MAX_DEPTH} levels deep`);
      else if (!(error instanceof Unreadable)) throw error;
    }
  }

  /** A path that the file lacks falls back to the key of the nearest entry that it has. */
  problemAt(path: Path, message: string, spot: Spot = "value"): Problem {
    let place = this.#root;
    for (const key of path) {
      const child = place.children.get(String(key));
      if (!child) return this.#problem(start(place.key ?? place.value), message);
      place = child;
    }
    const { key, value } = place;
    if (typeof spot === "number" && isScalar(value)) return this.#problem(this.#within(value, spot), message);
    const empty = !value || value.range?.[0] === value.range?.[1];
    return this.#problem(start(spot === "key" || empty ? (key ?? value) : value), message);
  }

  #parse(): Document | undefined {
    const source = this.#source;
    const document = parseDocument(source, {
      lineCounter: this.#lines,
      prettyErrors: false,
      uniqueKeys: false,
      schema: "core",
      resolveKnownTags: false,
      logLevel: "error",
    });
    const control = source.search(/[^\P{Cc}\t\n\u0085]/u);
    if (control >= 0) {
      this.#add(control, "the file holds a control character; save it as plain UTF-8 text");
      return undefined;
    }
    const tags = document.warnings.filter((warning) => warning.code === "TAG_RESOLVE_FAILED");
    const seen = new Set<number>();
    for (const error of [...document.errors, ...tags]) {
      const { line } = this.#lines.linePos(error.pos[0]);
      if (!seen.has(line)) this.#addSyntaxError(error, this.#lines.lineStarts[line - 1] ?? 0);
      seen.add(line);
    }
    return this.problems.length === 0 ? document : undefined;
  }

  #addSyntaxError({ code, pos: [offset], message }: YAMLError, lineStart: number): void {
    const [line = ""] = this.#source.slice(lineStart, lineStart + 1000).split("\n", 1);
    const template = /^[^"'#]*?[:-] +(?=\{[{%])/.exec(line);
    if (template) this.#add(lineStart + template[0].length, QUOTE_IT);
    else this.#add(offset, syntaxAdvice[code] ?? message);
  }

  /** One pass for all aliases; the library's own lookup walks the document for each. */
  #findAnchors(document: Document): void {
    const anchors = new Map<string, Node>();
    visit(document, {
      Node: (_, node) => {
        if (isAlias(node)) this.#targets.set(node, anchors.get(node.source));
        else if (node.anchor) anchors.set(node.anchor, node);
      },
    });
  }

  #read(node: unknown, shape: Shape, place: Place, depth: number): Json {
    if (isAlias(node)) {
      const target = this.#targets.get(node);
      if (!target)
        this.#refuse(node, `no anchor is named ${quote(node.source)}; quote text that starts with *`);
      return this.#read(target, shape, place, depth);
    }
    if (!isScalar(node) && !isMap(node) && !isSeq(node)) return emptyValue(shape);
    place.value = node;
    this.#expanded += isScalar(node) ? 1 + (node.source?.length ?? 0) : 10;
    if (this.#expanded > MAX_EXPANDED) this.#refuse(node, "the aliases in this file expand to too much");
    if (depth > MAX_DEPTH) this.#refuse(node, `the file is nested more than ${MAX_DEPTH} levels deep`);
    if (isScalar(node)) return this.#readScalar(node, shape);
    if (isMap(node)) return this.#readMap(node, shape, place, depth);
    return node.items.map((item, index) => {
      const child: Place = { children: new Map() };
      place.children.set(String(index), child);
      return this.#read(item, shapeOfChild(shape, index), child, depth + 1);
    });
  }

  #readScalar(node: Scalar, shape: Shape): Json {
    const { value, source = "" } = node;
    if (value === null) return emptyValue(shape);
    if (typeof value === "string") {
      if (node.type !== "PLAIN") return value;
      const end = node.range?.[1] ?? 0;
      if (/^ #[^\s#]/.test(this.#source.slice(end, end + 3)))
        this.warnings.push(this.#problem(end + 1, CUT_SHORT));
      return takes(shape, "boolean") && !takes(shape, "string") ? (booleanOf(value) ?? value) : value;
    }
    if (takes(shape, "string") && !takes(shape, typeof value)) return source;
    if (typeof value !== "number") return value as Json;
    if (!Number.isFinite(value) || (/^[-+]?\d+$/.test(source) && !Number.isSafeInteger(value))) {
      this.#add(start(node), `${quote(source)} cannot be kept exactly as a number; put it in quotes`);
      return 1;
    }
    return value;
  }

  #readMap(node: YAMLMap, shape: Shape, place: Place, depth: number): Json {
    const text = this.#source.slice(start(node), node.range?.[1]);
    if (node.flow && /^\{[{%]/.test(text)) {
      this.#add(start(node), QUOTE_IT);
      return text;
    }
    const entries = new Map<string, Json>();
    const own = new Set<string>();
    for (const { key, value } of node.items) {
      if (!isScalar(key)) this.#refuse(key as Node, "a key must be plain text");
      const name = key.source ?? "";
      const child: Place = { key, children: new Map() };
      if (name === "<<" && key.type === "PLAIN") {
        for (const part of isSeq(value) ? value.items : [value])
          this.#merge(part, shape, place, entries, depth);
      } else if (name === "__proto__") {
        this.#add(start(key), '"__proto__" cannot be a key');
      } else if (own.has(name)) {
        const { line } = this.#lines.linePos(start(place.children.get(name)?.key));
        this.#add(start(key), `duplicate key ${quote(name)}; it is already on line ${line}`);
      } else {
        own.add(name);
        place.children.set(name, child);
        entries.set(name, this.#read(value, shapeOfChild(shape, name), child, depth + 1));
      }
    }
    return Object.fromEntries(entries);
  }

  #merge(node: unknown, shape: Shape, place: Place, entries: Map<string, Json>, depth: number): void {
    const from: Place = { children: new Map() };
    const merged = this.#read(node, shape, from, depth + 1);
    if (!isMap(from.value)) this.#refuse(from.value, "<< takes a map, or an alias of one");
    for (const [name, value] of Object.entries(merged ?? {})) {
      const child = from.children.get(name);
      if (entries.has(name) || !child) continue;
      entries.set(name, value);
      place.children.set(name, child);
    }
  }

  /** YAML folds, indents and escapes text, but keeps the order of its letters and brackets. */
  #within(node: Scalar, offset: number): number {
    const text = String(node.value);
    const needle = /^(\w+|\{[{%]|\S)/.exec(text.slice(offset, offset + 40))?.[0];
    const block = node.type === "BLOCK_LITERAL" || node.type === "BLOCK_FOLDED";
    let found = (block ? this.#source.indexOf("\n", start(node)) : start(node)) - 1;
    if (needle === undefined) return start(node);
    for (let at = text.indexOf(needle); at >= 0 && at <= offset; at = text.indexOf(needle, at + 1)) {
      found = this.#source.indexOf(needle, found + 1);
      if (found < 0 || found >= (node.range?.[1] ?? 0)) return start(node);
    }
    return found;
  }

  #problem(offset: number, message: string): Problem {
    const { line, col } = this.#lines.linePos(offset);
    return { line: line || 1, column: col || 1, message: message.replace(/[\p{Cc}\u2028\u2029]+/gu, " ") };
  }

  #add(offset: number, message: string): void {
    this.problems.push(this.#problem(offset, message));
  }

  #refuse(node: Node | undefined, message: string): never {
    this.#add(start(node), message);
    throw new Unreadable();
  }
}

const syntaxAdvice: Partial<Record<YAMLError["code"], string>> = {
  BLOCK_AS_IMPLICIT_KEY: 'put text that holds ": " in quotes, or check the indentation of the next line',
  MULTIPLE_DOCS: "the file holds a second YAML document; remove the --- line",
  TAB_AS_INDENT: "YAML is indented with spaces, not tabs",
  TAG_RESOLVE_FAILED: "put text that starts with ! in quotes",
  RESOURCE_EXHAUSTION: `the file is nested more than ${MAX_DEPTH} levels deep`,
};

/** A section whose entries are all commented out is an empty one. */
function emptyValue(shape: Shape): Json {
  return takes(shape, "object") ? {} : null;
}

function start(node: Node | undefined): number {
  return node?.range?.[0] ?? 0;
}
