import type { Prisma } from "./database.ts";

const BLOCK = 1000;

/** Ids for runs and waits, unique across processes and restarts, at one write for each thousand. */
export class IdBlocks {
  readonly #prisma: Prisma;
  #next = 0;
  #end = 0;

  constructor(prisma: Prisma) {
    this.#prisma = prisma;
  }

  /** Returns the first of `count` ids in a row. One call at a time. */
  async take(count: number): Promise<number> {
    if (this.#next + count > this.#end) {
      const size = Math.max(BLOCK, count);
      const { value } = await this.#prisma.counter.upsert({
        where: { name: "transition" },
        create: { name: "transition", value: size },
        update: { value: { increment: size } },
      });
      this.#end = value + 1;
      this.#next = this.#end - size;
    }
    this.#next += count;
    return this.#next - count;
  }
}
