import { randomUUID } from "node:crypto";
import { messageOf, Refusal } from "../../errors.ts";
import type { Core } from "../../flow-runs/core.ts";
import { type Diff, readDiff } from "../../workspace/read-diff.ts";
import { findWorkspace, isInGit, isPresent } from "../../workspace/workspace.ts";
import { hasSnapshot } from "./move-work.ts";
import { folderId } from "./seat.ts";

const PATIENCE_MS = 30_000;

type Range = { before?: string; after?: string };
type Reply = { diff: Diff | null } | { error: string };

/** A flow run's diff, from this machine if it has the worktree, and otherwise from the worker that does. */
export async function readDiffAnywhere(
  core: Core,
  flowRunId: number,
  range: Range = {},
): Promise<Diff | null> {
  const { prisma, dialect } = core.db;
  const workspace = dialect === "postgres" ? await findWorkspace(core, flowRunId) : null;
  if (!isInGit(workspace)) return readDiff(core, flowRunId, range);
  const { ancestors } = await core.flowRuns.head(flowRunId);
  const placement = await prisma.placement.findUnique({ where: { flowRunId: ancestors[0] ?? flowRunId } });
  const holder = placement && (await prisma.worker.findUnique({ where: { id: placement.workerId } }));
  const isHere = workspace.kind === "worktree" && isPresent(workspace);
  if (!holder || isHere || holder.folder === folderId(core.dataDir)) return readDiff(core, flowRunId, range);

  const live = await prisma.worker.findFirst({ where: { folder: holder.folder, state: "live" } });
  if (live) return ask(core, live, flowRunId, range);
  if (await hasSnapshot(core, workspace)) return readDiff(core, flowRunId, range);
  throw new Refusal("unavailable", `These changes are on the worker ${holder.name}, which is not running.`);
}

async function ask(
  { db, signals }: Core,
  worker: { id: number; name: string },
  flowRunId: number,
  range: Range,
) {
  const key = randomUUID();
  const replied = Promise.withResolvers<void>();
  const unsubscribe = signals.subscribe((signal) => {
    if (signal.type === "replied" && signal.key === key) replied.resolve();
  });
  const timer = setTimeout(replied.resolve, PATIENCE_MS);
  signals.publish({
    type: "diff_asked",
    key,
    workerId: worker.id,
    flowRunId,
    before: range.before,
    after: range.after,
  });
  await replied.promise;
  clearTimeout(timer);
  unsubscribe();

  const row = await db.prisma.workerReply.findUnique({ where: { key } });
  const unclaimed = { at: { lt: new Date(Date.now() - 10 * PATIENCE_MS) } };
  await db.prisma.workerReply.deleteMany({ where: { OR: [{ key }, unclaimed] } });
  const reply: Reply = row ? JSON.parse(row.data) : { error: "it did not answer" };
  if ("diff" in reply) return reply.diff;
  throw new Refusal("unavailable", `The worker ${worker.name} could not read these changes: ${reply.error}`);
}

export function answerDiffs(core: Core, ownId: () => number | undefined): void {
  core.signals.subscribe(async (signal) => {
    if (signal.type !== "diff_asked" || signal.workerId !== ownId()) return;
    const { key, flowRunId } = signal;
    const reply: Reply = await readDiff(core, flowRunId, signal).then(
      (diff) => ({ diff }),
      (error) => ({ error: messageOf(error) }),
    );
    await core.db.prisma.workerReply
      .create({ data: { key, at: new Date(), data: JSON.stringify(reply) } })
      .catch((err) => core.logger.warn({ err }, "Could not store a diff for another process"));
    core.signals.publish({ type: "replied", key });
  });
}
