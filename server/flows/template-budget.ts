import type { Context } from "liquidjs";
import { limits } from "../limits.ts";
import type { Scope } from "./flow.ts";

export const TOO_LARGE = "it makes too much text or too long a list";
export const TOO_SLOW = "it takes too long";

/** Sizes are in characters of text and items of lists. */
const BASE_SIZE = 2_000_000;
export const MAX_VALUE_SIZE = 4 * limits.result;
const MAX_DEPTH = 2 * limits.resultDepth;

type Extent = { size: number; items: number; depth: number };

/** The memory that a template may use: a base, and more in proportion to what it can read. */
export class TemplateBudget {
  #used = 0;
  #limit: number | undefined;
  #extents: WeakMap<object, Extent> | undefined;
  readonly #scope: Scope;

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  /** Liquid calls this too, before it allocates. */
  use(size: number): void {
    if (!(size > 0)) return;
    this.check(size);
    this.#used += size;
  }

  /** Throws if a value of this size would not fit. Few templates pass the base, so the scope is measured late. */
  check(size: number): void {
    if (this.#used + size <= BASE_SIZE) return;
    this.#limit ??= BASE_SIZE + 8 * this.measure(this.#scope).size;
    if (size > MAX_VALUE_SIZE || this.#used + size > this.#limit) throw new Error(TOO_LARGE);
  }

  /** How large a value is when written out. A list that holds another twice is small in memory, but counts it twice. */
  measure(value: unknown, level = 0): Extent {
    if (typeof value !== "object" || value === null)
      return { size: typeof value === "string" ? value.length + 1 : 2, items: 1, depth: 0 };
    this.#extents ??= new WeakMap();
    let extent = this.#extents.get(value);
    if (level + (extent?.depth ?? 0) > MAX_DEPTH) throw new Error("it nests lists too deeply");
    if (extent) return extent;
    extent = { size: 1, items: 1, depth: 1 };
    for (const item of Array.isArray(value) ? value : Object.entries(value).flat()) {
      const { size, items, depth } = this.measure(item, level + 1);
      extent.size += size;
      extent.items += items;
      extent.depth = Math.max(extent.depth, depth + 1);
    }
    this.#extents.set(value, extent);
    return extent;
  }
}

/** Each context is made with a budget in place of Liquid's own counter. */
export function budgetOf(context: Context): TemplateBudget {
  return context.memoryLimit as unknown as TemplateBudget;
}

/** A search for one long text in another can take their product in steps, and no time limit can interrupt it. */
export function checkSearch(text: unknown, wanted: unknown): void {
  if (typeof text !== "string" || typeof wanted !== "string" || wanted.length < 250) return;
  if ((text.length - wanted.length) * wanted.length > 2e9) throw new Error(TOO_SLOW);
}
