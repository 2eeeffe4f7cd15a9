import { hash } from "node:crypto";

export type Random = ReturnType<typeof seeded>;

/** A stream of choices that depends only on its name. */
export function seeded(name: string) {
  let count = 0;
  const fraction = () => hash("sha256", `${name} ${count++}`, "buffer").readUInt32BE() / 2 ** 32;
  return {
    chance: (odds: number) => fraction() < odds,
    between: (low: number, high: number) => low + fraction() * (high - low),
    pick<Item>(items: readonly Item[]): Item {
      const item = items[Math.floor(fraction() * items.length)];
      if (item === undefined) throw new Error("There is nothing to pick from");
      return item;
    },
  };
}
