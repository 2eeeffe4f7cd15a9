import { positionOf } from "../flows/find-step.ts";
import type { Flow } from "../flows/flow.ts";

export const PAGE_SIZE = 16;

export type Page<Value> = readonly (Value | undefined)[];

/**
 * A value for each step of a flow that has one. It never changes in place. Steps are kept in pages, and a change
 * copies only its own, so a step costs the same in a flow of any length.
 */
export class StepMap<Value> {
  readonly pages: readonly (Page<Value> | undefined)[];
  readonly #flow: Flow;

  constructor(flow: Flow, pages: StepMap<Value>["pages"] = []) {
    this.#flow = flow;
    this.pages = pages;
  }

  get(id: string): Value | undefined {
    const position = positionOf(this.#flow, id);
    return this.pages[Math.floor(position / PAGE_SIZE)]?.[position % PAGE_SIZE];
  }

  with(id: string, value: Value): StepMap<Value> {
    return this.withAll([[id, value]]);
  }

  withAll(entries: Iterable<readonly [string, Value]>): StepMap<Value> {
    const pages = this.pages.slice();
    for (const [id, value] of entries) {
      const position = positionOf(this.#flow, id);
      const number = Math.floor(position / PAGE_SIZE);
      const page = pages[number]?.slice() ?? [];
      page[position % PAGE_SIZE] = value;
      pages[number] = page;
    }
    return new StepMap(this.#flow, pages);
  }

  /** In the order of the flow's steps. */
  entries(): [string, Value][] {
    return this.#flow.steps.flatMap(({ id }): [string, Value][] => {
      const value = this.get(id);
      return value === undefined ? [] : [[id, value]];
    });
  }

  pageOf(id: string): number {
    return Math.floor(positionOf(this.#flow, id) / PAGE_SIZE);
  }
}
