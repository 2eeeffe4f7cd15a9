import { fold } from "../text/fold.ts";
import type { Database } from "./database.ts";
import { insertWords, keyOf, searchable, WORD } from "./search-words.ts";

const FOLDED = { key: "search-words-folded", value: "yes" };
const FOLDED_AT_ONCE = 1000;

/** Once for each database: the first release stored words with their accents, which SQL cannot remove. */
export async function foldStoredWords(db: Database): Promise<void> {
  const { prisma } = db;
  const where = { key: FOLDED.key };
  if (await prisma.serverValue.findUnique({ where })) return;
  for (let last: number | undefined = 0; last !== undefined; ) {
    const rows: { id: number; about: string; question: string | null }[] = await prisma.flowRun.findMany({
      where: { id: { gt: last } },
      select: { id: true, about: true, question: true },
      orderBy: { id: "asc" },
      take: FOLDED_AT_ONCE,
    });
    await db.transaction(async (tx) => {
      for (const row of rows) {
        for (const column of ["about", "question"] as const) {
          const stored = row[column];
          if (stored === null || fold(stored) === stored) continue;
          const words = fold(stored).match(WORD) ?? [];
          // Another process may have changed the flow run meanwhile.
          const update = `UPDATE "FlowRun" SET "${column}" = ? WHERE "id" = ? AND "${column}" = ?`;
          await tx.query(update, [searchable(words), row.id, stored]);
          await insertWords(
            tx,
            words.map((word) => ({ key: keyOf(word), flowRunId: row.id })),
          );
        }
      }
    });
    last = rows.at(-1)?.id;
  }
  await prisma.serverValue.upsert({ where, create: FOLDED, update: FOLDED });
}
