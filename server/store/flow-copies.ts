import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Flow } from "../flows/flow.ts";
import type { Prisma } from "./database.ts";

export type FlowCopy = { hash: string; flow: Flow };

/** The stored copies of flows. A copy never changes, so it can be kept in memory. */
export class FlowCopies {
  readonly #prisma: Prisma;
  readonly #byHash = new LRUCache<string, Flow>({ max: 500 });
  readonly #saved = new WeakMap<Flow, FlowCopy>();

  constructor(prisma: Prisma) {
    this.#prisma = prisma;
  }

  async save(source: string, flow: Flow): Promise<FlowCopy> {
    const known = this.#saved.get(flow);
    if (known) return known;
    const definition = JSON.stringify(flow);
    const copy = { hash: hash("sha256", definition + source), flow };
    if (!this.#byHash.has(copy.hash)) {
      await this.#prisma.$executeRaw`
        INSERT INTO "FlowCopy" ("hash", "source", "definition") VALUES (${copy.hash}, ${source}, ${definition})
        ON CONFLICT DO NOTHING`;
      this.#byHash.set(copy.hash, flow);
    }
    this.#saved.set(flow, copy);
    return copy;
  }

  async flow(hash: string): Promise<Flow> {
    const known = this.#byHash.get(hash);
    if (known) return known;
    const { definition } = await this.#prisma.flowCopy.findUniqueOrThrow({
      where: { hash },
      select: { definition: true },
    });
    const flow: Flow = JSON.parse(definition);
    this.#byHash.set(hash, flow);
    return flow;
  }

  async source(hash: string): Promise<string> {
    return (await this.#prisma.flowCopy.findUniqueOrThrow({ where: { hash }, select: { source: true } }))
      .source;
  }
}
