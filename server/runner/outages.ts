import { setTimeout } from "node:timers/promises";
import { Refusal } from "../errors.ts";
import { EngineFault } from "../store/batch.ts";
import type { Core } from "../store/core.ts";
import type { Prisma } from "../store/database.ts";

const LONGEST_PAUSE_MS = 5000;

/** Retries until it succeeds, since finished work must not be lost to a full disk or a database restart. */
export async function persistently<Result>(
  { logger }: Core,
  closing: AbortSignal,
  work: () => Promise<Result>,
): Promise<Result> {
  for (let pause = 50; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    try {
      return await work();
    } catch (error) {
      if (error instanceof Refusal || error instanceof EngineFault || closing.aborted) throw error;
      logger.error({ err: error }, "Could not store a run's progress; trying again");
      await setTimeout(pause, undefined, { signal: closing });
    }
  }
}

/** Waits out an outage. Work that keeps failing while the database answers has a fault of its own, and throws. */
export async function despiteOutages<Result>(
  core: Core,
  closing: AbortSignal,
  work: () => Promise<Result>,
  retries: number,
): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (retries === 0) throw error;
    await persistently(core, closing, () => core.db.prisma.$queryRaw`SELECT 1`);
    return despiteOutages(core, closing, work, retries - 1);
  }
}

/**
 * The core that runs work with. A request to the API fails at once while PostgreSQL is away, but a run's query waits
 * for it. Errors do not tell a lost connection from a wrong query, so any that fails is tried once more.
 */
export function waitingOutOutages(core: Core, closing: AbortSignal): Core {
  const { db } = core;
  if (db.dialect === "sqlite") return core;
  const patiently = <Result>(work: () => Promise<Result>) => despiteOutages(core, closing, work, 1);
  const prisma = db.prisma.$extends({
    query: { $allOperations: ({ args, query }) => patiently(() => query(args)) },
  }) as unknown as Prisma;
  return { ...core, db: { ...db, prisma, query: (sql, values) => patiently(() => db.query(sql, values)) } };
}
