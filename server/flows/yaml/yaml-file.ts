import {
  type Alias,
  type Document,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  type Scalar,
  visit,
  type YAMLMap,
} from "yaml";
import { inexactNumber } from "../../text/exact-json.ts";
import { booleanOf, quote } from "../../text/wording.ts";
import type { Json } from "../json.ts";
import type { Path, Problem, Spot } from "./problem.ts";
import { type Shape, shapeOfChild, takes } from "./shape.ts";
import { advice, MAX_DEPTH, NO_BREAK_SPACE, offsetInFile, parseYaml } from "./yaml-syntax.ts";

/** Aliases can make a small file stand for a huge one. Each value counts 1, and text its length too. */
const MAX_EXPANDED = 2_000_000;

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
    const { document, errors } = parseYaml(this.#source, this.#lines);
    for (const { offset, message } of errors) this.#add(offset, message);
    if (errors.length > 0) return;
    try {
      this.#findAnchors(document);
      this.data = this.#read(document.contents, shape, this.#root, 0);
    } catch (error) {
      if (error instanceof RangeError) this.#add(0, advice.tooDeep);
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
    if (typeof spot === "number" && isScalar(value))
      return this.#problem(offsetInFile(this.#source, value, spot), message);
    const empty = !value || value.range?.[0] === value.range?.[1];
    return this.#problem(start(spot === "key" || empty ? (key ?? value) : value), message);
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
    if (depth > MAX_DEPTH) this.#refuse(node, advice.tooDeep);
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
    // YAML drops a lone "!", which would turn the command `! grep x` into its opposite.
    if (node.tag === "!") this.#add(this.#source.lastIndexOf("!", start(node) - 1), advice.quoteTag);
    if (value === null) return emptyValue(shape);
    if (typeof value === "string") {
      const end = node.range?.[1] ?? 0;
      if (node.type === "PLAIN" && /^ #[^\s#]/.test(this.#source.slice(end, end + 3))) {
        this.warnings.push(this.#problem(end + 1, advice.cutShort));
      }
      return readText(value, shape);
    }
    const wanted = typeof value === "number" ? takesNumber(shape) : takes(shape, typeof value);
    if (takes(shape, "string") && !wanted) return source;
    if (typeof value !== "number") return value as Json;
    if (!Number.isFinite(value) || inexactNumber(source)) {
      this.#add(start(node), `${quote(source)} cannot be kept exactly as a number; put it in quotes`);
      return 1;
    }
    // Such as the version 3.10, or the code 007.
    if (!wanted && /^(0\d+|\d+\.\d+0)$/.test(source))
      this.warnings.push(
        this.#problem(
          start(node),
          `${source} is read as the number ${value}; to keep it as typed, put it in quotes`,
        ),
      );
    return value;
  }

  #readMap(node: YAMLMap, shape: Shape, place: Place, depth: number): Json {
    const text = this.#source.slice(start(node), node.range?.[1]);
    if (node.flow && /^\{[{%]/.test(text)) {
      this.#add(start(node), advice.quoteTemplate);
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

  #problem(offset: number, message: string): Problem {
    const { line, col: column } = this.#lines.linePos(offset);
    const lineStart = offset - column + 1;
    // It looks like a space, so nobody would find it from the error that it causes.
    const hint = NO_BREAK_SPACE.test(this.#source.slice(lineStart, lineStart + 200))
      ? ` (${advice.noBreakSpace})`
      : "";
    return { line, column, message: message.replace(/[\p{Cc}\u2028\u2029]+/gu, " ") + hint };
  }

  #add(offset: number, message: string): void {
    this.problems.push(this.#problem(offset, message));
  }

  #refuse(node: Node | undefined, message: string): never {
    this.#add(start(node), message);
    throw new Unreadable();
  }
}

/** Where no text is wanted, `yes` and `"3"` can only mean one thing. */
function readText(text: string, shape: Shape): Json {
  if (takesNumber(shape) && /^\d{1,15}(\.\d+)?$/.test(text)) return Number(text);
  return takes(shape, "boolean") && !takes(shape, "string") ? (booleanOf(text) ?? text) : text;
}

function takesNumber(shape: Shape): boolean {
  return takes(shape, "number") || takes(shape, "integer");
}

/** A section whose entries are all commented out is an empty one. */
function emptyValue(shape: Shape): Json {
  return takes(shape, "object") ? {} : null;
}

function start(node: Node | undefined): number {
  return node?.range?.[0] ?? 0;
}
