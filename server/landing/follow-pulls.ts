import { system } from "../engine/events.ts";
import { messageOf, RetryLater } from "../errors.ts";
import { usesOperation } from "../flows/find-step.ts";
import { isOutage } from "../forges/forge-error.ts";
import { connectTo } from "../pull-requests/workspace-forge.ts";
import { Alarm } from "../store/alarm.ts";
import type { Core } from "../store/core.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { lookAtPull } from "./pull-state.ts";

const SHORTEST_MS = 3000;
const LONGEST_MS = { watched: 60_000, other: 10 * 60_000 };
/** However many pull requests are quiet, they are read no faster than this, one after the other. */
const PACE_MS = 10_000;
const AT_ONCE = 20;

/** The longer a pull request has been quiet, the less often it is read. */
function pollInterval({ pullNewsAt }: Workspace, isWatched: boolean, followed: number): number {
  const quietMs = Date.now() - (pullNewsAt?.getTime() ?? 0);
  const longest = Math.max(LONGEST_MS[isWatched ? "watched" : "other"], followed * PACE_MS);
  // With many open pull requests, each one's polling slows down sooner.
  return Math.min(longest, Math.max(SHORTEST_MS, (quietMs / 10) * Math.max(1, followed / 10)));
}

/**
 * Keeps the state of every open pull request current, and wakes the flow run that waits for one when it has changed.
 * It decides nothing: the woken step reads the forge for itself.
 */
export function followPulls(core: Core, onMerged: () => void) {
  const table = core.db.prisma.workspace;
  const closing = new AbortController();
  /** When each origin's rate limit ends. */
  const limited = new Map<string | null, number>();
  let isFirst = true;

  async function look(workspace: Workspace, followed: number): Promise<void> {
    const { flowRunId, origin, pullNumber, pullWatcher, pullDueAt } = workspace;
    const [watcher] = pullWatcher ? await core.flowRuns.heads({ where: { id: pullWatcher } }) : [];
    const run = watcher?.state.run;
    const isWatched = run?.waiting?.for === "forge";
    const next = () =>
      new Date(Math.max(limited.get(origin) ?? 0, Date.now() + pollInterval(workspace, isWatched, followed)));
    /** It changes nothing if another server, a webhook or a step has set the time meanwhile. */
    const move = async (from: Date | null, to: Date | null) =>
      (await table.updateMany({ where: { flowRunId, pullDueAt: from }, data: { pullDueAt: to } })).count > 0;
    const claimed = pullNumber === null ? null : next();
    if (!(await move(pullDueAt, claimed)) || pullNumber === null || (limited.get(origin) ?? 0) > Date.now())
      return;

    let hasNews: boolean;
    try {
      const connection = await connectTo(core, workspace, closing.signal);
      const { fingerprint, status } = await lookAtPull(core, connection, workspace, pullNumber);
      hasNews = fingerprint !== run?.waiting?.seen;
      if (status === "merged" || status === "closed") onMerged();
    } catch (error) {
      if (closing.signal.aborted) return;
      if (error instanceof RetryLater) limited.set(origin, error.until ?? Date.now() + 60_000);
      // The step meets the same error, and puts it on a card.
      hasNews = !(error instanceof RetryLater) && !isOutage(error);
      core.logger.warn({ flowRunId, reason: messageOf(error) }, "Could not read a pull request");
    }
    await move(claimed, next());
    if (watcher && isWatched && hasNews)
      await core.flowRuns.dispatch(watcher.id, { type: "woken", run_id: run.id }, system);
  }

  const alarm = new Alarm(core, async () => {
    // Pull requests that an earlier version opened have no time for their next poll yet.
    if (isFirst)
      await table.updateMany({
        where: { pullNumber: { not: null }, pullStatus: null, pullDueAt: null },
        data: { pullDueAt: new Date() },
      });
    isFirst = false;
    const where = { pullDueAt: { not: null } };
    const orderBy = { pullDueAt: "asc" } as const;
    const due = await table.findMany({ where: { pullDueAt: { lte: new Date() } }, orderBy, take: AT_ONCE });
    const followed = due.length > 0 ? await table.count({ where }) : 0;
    for (const workspace of due) if (!closing.signal.aborted) await look(workspace, followed);
    return (await table.findFirst({ where, orderBy, select: { pullDueAt: true } }))?.pullDueAt;
  });
  core.flowRuns.on("committed", (commits) => {
    const names = [
      "pull_request",
      "publish_improvement",
      "watch_pull_request",
      "update_branch",
      "merge",
    ] as const;
    if (commits.some(({ flowRun }) => usesOperation(flowRun.flow, names))) alarm.ring();
  });
  alarm.ring();

  return {
    /** For a webhook: polls the repository's matching pull requests now. Returns how many there are. */
    async hasten(where: { repositoryUrl: string; number?: number; commit?: string }): Promise<number> {
      const { count } = await table.updateMany({
        where: {
          pullDueAt: { not: null },
          pullUrl: { startsWith: `${where.repositoryUrl}/` },
          pullNumber: where.number,
          pushedCommit: where.commit,
        },
        data: { pullDueAt: new Date() },
      });
      alarm.ring();
      return count;
    },
    close() {
      closing.abort();
      return alarm.close();
    },
  };
}
