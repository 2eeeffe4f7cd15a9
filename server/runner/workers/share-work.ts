import { accessChanges } from "../../auth/access-changes.ts";
import { openBoss } from "../../store/postgres/open-boss.ts";
import { PostgresSignals } from "../../store/postgres/postgres-signals.ts";
import type { Signals } from "../../store/signals.ts";
import type { Store } from "../../store/store.ts";
import type { Sharing } from "../queue.ts";
import type { WorkerOptions } from "./membership.ts";
import { PostgresQueue } from "./postgres-queue.ts";

/** Connects this process to the others on its PostgreSQL database. */
export async function shareWork(store: Store, url: string, options?: WorkerOptions): Promise<Sharing> {
  const boss = await openBoss(url, store.logger);
  const signals = new PostgresSignals(boss);
  const stopRelaying = relayAccessChanges(signals);
  async function close() {
    stopRelaying();
    await signals.close();
    await boss.stop({ graceful: false });
  }
  try {
    await signals.listen();
  } catch (error) {
    await close();
    throw error;
  }
  return { signals, makeQueue: (core, runner) => new PostgresQueue(core, runner, boss, options), close };
}

/** Keeps what one side passes on from being passed back. */
let relaying = false;

function relay(pass: () => void): void {
  if (relaying) return;
  relaying = true;
  try {
    pass();
  } finally {
    relaying = false;
  }
}

function relayAccessChanges(signals: Signals): () => void {
  const tell = (memberId: string) => relay(() => signals.publish({ type: "access", memberId }));
  accessChanges.on("changed", tell);
  signals.subscribe((signal) => {
    if (signal.type === "access") relay(() => accessChanges.emit("changed", signal.memberId));
  });
  return () => accessChanges.off("changed", tell);
}
