import { formsOf, SHORTEST_SECRET } from "./secret-forms.ts";

export const HIDDEN = "[hidden]";
/** Deeper data would overflow the stack, and is refused as a result anyway. */
const DEEPEST = 500;

/** `startsWith` compares one character at a time, which takes seconds where long secrets begin alike. */
const hasAt = (text: string, part: string, index: number) =>
  text[index + part.length - 1] === part.at(-1) && text.slice(index, index + part.length) === part;

/** Masks a text that arrives in pieces. An end that may be the start of a secret is held until more is known. */
export type MaskStream = { write(piece: string): string; end(): string };

/** Replaces secret values, and their common encodings, with `[hidden]`. */
export class Mask {
  /** Every form of every secret, by its first characters, the longest first. */
  #byHead = new Map<string, string[]>();
  #heads: RegExp | undefined;

  constructor(secrets: Iterable<string>) {
    this.#add([...secrets].flatMap(formsOf));
  }

  /** Also hides what `other` does from now on, in open streams too. */
  include(other: Mask): void {
    this.#add([...other.#byHead.values()].flat());
  }

  #add(more: string[]): void {
    const forms = [...new Set([...this.#byHead.values(), more].flat())].sort((a, b) => b.length - a.length);
    this.#byHead = Map.groupBy(forms, (form) => form.slice(0, SHORTEST_SECRET));
    // Only heads go into the pattern, since a whole key can be longer than a pattern may be.
    const heads = [...this.#byHead.keys()].map((head) => head.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
    this.#heads = heads.length > 0 ? new RegExp(heads.join("|"), "g") : undefined;
  }

  text(text: string): string {
    return this.#replace(text, 0, text.length).shown;
  }

  /** A copy of plain data with every text masked. A key that is an ordinary word stays, so the shape does too. */
  data<Value>(value: Value): Value {
    return this.#heads ? (this.#data(value, 0) as Value) : value;
  }

  #data(value: unknown, depth: number): unknown {
    if (typeof value === "string") return this.text(value);
    if (typeof value === "number") return this.text(String(value)) === String(value) ? value : HIDDEN;
    if (typeof value !== "object" || value === null) return value;
    if (depth > DEEPEST) return HIDDEN;
    if (Array.isArray(value)) return value.map((item) => this.#data(item, depth + 1));
    const keyOf = (key: string) => (/^[a-z_]{1,12}$/.test(key) ? key : this.text(key));
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [keyOf(key), this.#data(item, depth + 1)]),
    );
  }

  stream(): MaskStream {
    let held = "";
    let hidden = 0;
    const advance = (text: string, until: number) => {
      const { shown, at } = this.#replace(text, hidden, until);
      [held, hidden] = [text.slice(until), Math.max(at - until, 0)];
      return shown;
    };
    return {
      write: (piece) => {
        const text = held + piece;
        return advance(text, this.#undecidedFrom(text));
      },
      end: () => advance(held, held.length),
    };
  }

  async *pieces(source: AsyncIterable<string>): AsyncGenerator<string> {
    const stream = this.stream();
    for await (const piece of source) yield* [stream.write(piece)].filter(Boolean);
    yield* [stream.end()].filter(Boolean);
  }

  /** Masks the secrets that start before `until`. Text before `at` is already hidden, as secrets may overlap. */
  #replace(text: string, from: number, until: number): { shown: string; at: number } {
    let [shown, at] = ["", from];
    for (const [index, forms] of this.#candidates(text)) {
      if (index >= until) break;
      const form = forms.find((each) => hasAt(text, each, index));
      if (!form) continue;
      if (index >= at) shown += text.slice(at, index) + HIDDEN;
      at = Math.max(at, index + form.length);
    }
    return { shown: shown + text.slice(at, until), at };
  }

  /** Where the longest end of `text` starts that more text could turn into a secret. */
  #undecidedFrom(text: string): number {
    const mayGrow = (index: number, forms: string[]) =>
      forms.some((form) => form.length > text.length - index && hasAt(form, text.slice(index), 0));
    for (const [index, forms] of this.#candidates(text)) if (mayGrow(index, forms)) return index;
    const heads = [...this.#byHead.keys()];
    let index = Math.max(text.length - SHORTEST_SECRET + 1, 0);
    while (index < text.length && !mayGrow(index, heads)) index++;
    return index;
  }

  *#candidates(text: string): Generator<[index: number, forms: string[]]> {
    const heads = this.#heads;
    for (let from = 0; heads; ) {
      heads.lastIndex = from;
      const found = heads.exec(text);
      if (!found) return;
      yield [found.index, this.#byHead.get(found[0]) ?? []];
      from = found.index + 1;
    }
  }
}
