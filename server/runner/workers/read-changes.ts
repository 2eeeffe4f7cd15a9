import { randomUUID } from "node:crypto";
import { hasEnded } from "../../engine/state.ts";
import { messageOf, Refusal } from "../../errors.ts";
import { maskDiff } from "../../secrets/mask-diff.ts";
import { readSecrets } from "../../secrets/read-secrets.ts";
import type { Core } from "../../store/core.ts";
import { topIdOf } from "../../store/flow-run.ts";
import type { ChangesQuery } from "../../store/signals.ts";
import { readDiff, readWorkTotals } from "../../workspace/read-diff.ts";
import { findWorkspace, isInGit, isPresent } from "../../workspace/workspace.ts";
import { canReach } from "../../workspace/worktrees/move-worktree.ts";
import { folderId } from "./seat.ts";

const TIMEOUT_MS = 30_000;

const readers = {
  async diff(core: Core, query: ChangesQuery) {
    const { projectId, state } = await core.flowRuns.head(query.flowRunId);
    const diff = await readDiff(core, query.flowRunId, { ...query, ended: hasEnded(state) });
    return diff && maskDiff(diff, (await readSecrets(core, projectId)).mask);
  },
  totals: (core: Core, { flowRunId }: ChangesQuery) => readWorkTotals(core, flowRunId),
};

type Reply = { value: unknown } | { error: string };

/** Reads a flow run's changes on this machine if it has them, and otherwise asks the worker that does. */
export async function readChanges<Read extends ChangesQuery["read"]>(
  core: Core,
  query: ChangesQuery & { read: Read },
) {
  const worker = core.db.dialect === "postgres" ? await findOtherWorker(core, query.flowRunId) : undefined;
  const value = await (worker ? ask(core, worker, query) : readers[query.read](core, query));
  return value as Awaited<ReturnType<(typeof readers)[Read]>>;
}

async function findOtherWorker(core: Core, flowRunId: number) {
  const { prisma } = core.db;
  const workspace = await findWorkspace(core, flowRunId);
  if (!isInGit(workspace) || (workspace.kind === "worktree" && isPresent(workspace))) return undefined;
  const topId = topIdOf(await core.flowRuns.head(flowRunId));
  const placement = await prisma.placement.findUnique({ where: { flowRunId: topId } });
  const holder = placement && (await prisma.worker.findUnique({ where: { id: placement.workerId } }));
  if (!holder || holder.folder === folderId(core.dataDir)) return undefined;
  const live = await prisma.worker.findFirst({ where: { folder: holder.folder, state: "live" } });
  if (live || (await canReach(core, workspace))) return live ?? undefined;
  throw new Refusal("unavailable", `These changes are on the worker ${holder.name}, which is not running.`);
}

async function ask(
  { db, signals }: Core,
  worker: { id: number; name: string },
  query: ChangesQuery,
): Promise<unknown> {
  const key = randomUUID();
  const replied = Promise.withResolvers<void>();
  const unsubscribe = signals.subscribe((signal) => {
    if (signal.type === "replied" && signal.key === key) replied.resolve();
  });
  const timer = setTimeout(replied.resolve, TIMEOUT_MS);
  signals.publish({ type: "asked", key, workerId: worker.id, query });
  await replied.promise;
  clearTimeout(timer);
  unsubscribe();

  const row = await db.prisma.workerReply.findUnique({ where: { key } });
  const unclaimed = { at: { lt: new Date(Date.now() - 10 * TIMEOUT_MS) } };
  await db.prisma.workerReply.deleteMany({ where: { OR: [{ key }, unclaimed] } });
  const reply: Reply = row ? JSON.parse(row.data) : { error: "it did not answer" };
  if ("value" in reply) return reply.value;
  throw new Refusal("unavailable", `The worker ${worker.name} could not read these changes: ${reply.error}`);
}

export function readChangesForOthers(core: Core, ownId: () => number | undefined): void {
  core.signals.subscribe(async (signal) => {
    if (signal.type !== "asked" || signal.workerId !== ownId()) return;
    const { key, query } = signal;
    const reply: Reply = await readers[query.read](core, query).then(
      (value) => ({ value }),
      (error) => ({ error: messageOf(error) }),
    );
    await core.db.prisma.workerReply
      .create({ data: { key, at: new Date(), data: JSON.stringify(reply) } })
      .catch((err) => core.logger.warn({ err }, "Could not store a reply for another process"));
    core.signals.publish({ type: "replied", key });
  });
}
