import type { LastLook } from "../../store/generated/sqlite/client.ts";
import { type Cost, costIn, ledgerKeys, readLedgers } from "../../store/ledger.ts";
import type { Store } from "../../store/store.ts";

/** A shorter break, such as a reload or a visit to another page, is no absence. */
const AWAY_AFTER_MS = 10 * 60_000;

/** `since` is null for a member who had never looked. */
export type Absence = { since: string | null; until: string; cost: Cost };

const nothingSpent = { usd: 0, uncounted: 0, estimated: 0, tokens: 0, ms: 0 };
type Spent = typeof nothingSpent;

function spentOf(amountOf: (part: keyof Spent) => number): Spent {
  const parts = Object.keys(nothingSpent) as (keyof Spent)[];
  return Object.fromEntries(parts.map((part) => [part, amountOf(part)])) as Spent;
}

/** All that was ever spent. The cost of an absence is the difference of two such readings, however long it was. */
async function readSpent({ db }: Store): Promise<Spent> {
  const projects = await db.prisma.project.findMany({ select: { id: true } });
  const keys = projects.map(({ id }) => ledgerKeys.projectTotal(id));
  const ledgers = [...(await readLedgers(db, keys)).values()];
  return spentOf((part) => ledgers.reduce((sum, ledger) => sum + (ledger[part] ?? 0), 0));
}

function absenceAt(now: Date, spent: Spent, look: LastLook | null): Absence | null {
  if (look && now < look.awayAt) return look.absence ? JSON.parse(look.absence) : null;
  const before: Spent = look ? JSON.parse(look.spent) : nothingSpent;
  const { uncounted, ...more } = spentOf((part) => Math.max(0, spent[part] - before[part]));
  return {
    since: look?.at.toISOString() ?? null,
    until: now.toISOString(),
    cost: costIn({ ...more, unpriced: uncounted }),
  };
}

const findLook = ({ db }: Store, userId: string) => db.prisma.lastLook.findUnique({ where: { userId } });

/** The absence that goes on now, or else the last one, unless the member has dismissed it. */
export async function readAbsence(store: Store, userId: string): Promise<Absence | null> {
  return absenceAt(new Date(), await readSpent(store), await findLook(store, userId));
}

/** The member is looking at the board. That ends an absence, whose summary stays until the next one. */
export async function noteLook(store: Store, userId: string): Promise<void> {
  const [at, spent, look] = [new Date(), await readSpent(store), await findLook(store, userId)];
  const seen = { at, spent: JSON.stringify(spent), awayAt: new Date(at.getTime() + AWAY_AFTER_MS) };
  const ended = { ...seen, absence: JSON.stringify(absenceAt(at, spent, look)) };
  // During a visit it leaves `absence` alone, so that it cannot undo a dismissal from another device.
  const update = look && at < look.awayAt ? seen : ended;
  await store.db.prisma.lastLook.upsert({ where: { userId }, create: { userId, ...ended }, update });
}

export async function dismissAbsence(store: Store, userId: string): Promise<void> {
  const update = { at: new Date(), spent: JSON.stringify(await readSpent(store)), absence: null };
  const create = { userId, ...update, awayAt: update.at };
  await store.db.prisma.lastLook.upsert({ where: { userId }, create, update });
}
