import { titleOf } from "../../engine/title.ts";
import { causes } from "../../engine/waits.ts";
import { asksToMerge, findStep } from "../../flows/find-step.ts";
import type { Core } from "../../store/core.ts";
import { type FlowRunHead, NO_PROJECT } from "../../store/flow-run.ts";
import { visibleTo } from "../../store/visibility.ts";
import { followUpsOf } from "../follow-ups.ts";
import { workViews } from "../work-view.ts";
import { readAbsence } from "./last-look.ts";

/** It reads no more than so many merges, waits and ended flow runs, so a long absence costs no more than a short one. */
const MAX_READ = 50;
const MAX_NAMED = 5;

type Item = { id: number; title: string; why: string | null };

const itemOf = (head: FlowRunHead, why: string | null = null): Item => ({
  id: head.id,
  title: titleOf(head),
  why,
});

/** With `at_least`, there may be more than `count`. */
const groupOf = (items: Item[], at_least: boolean) => ({
  count: items.length,
  at_least,
  items: items.slice(0, MAX_NAMED),
});

const isReady = ({ flow, state: { wait } }: FlowRunHead) =>
  wait?.cause === "question" && asksToMerge(findStep(flow, wait.step));

export type AwaySummary = NonNullable<Awaited<ReturnType<typeof summarizeAbsence>>>;

/** What was merged while a member was away, and what became ready or stuck and still is. Null if there is nothing to say. */
export async function summarizeAbsence(core: Core, userId: string) {
  const absence = await readAbsence(core, userId);
  if (!absence) return null;
  const during = { gt: absence.since ?? undefined, lte: absence.until };
  const take = MAX_READ;
  const newest = { orderBy: { since: "desc" }, take } as const;
  const merges = await core.db.prisma.merge.findMany({
    where: { at: during },
    orderBy: { at: "desc" },
    take,
  });
  const waiting = await core.flowRuns.heads({
    where: { lane: "needs_you", since: during, ...visibleTo(userId) },
    ...newest,
  });
  const ended = await core.flowRuns.heads({
    // Negated, the conditions that leave out children and terminal sessions use no index.
    where: {
      lane: "ended",
      since: during,
      NOT: { OR: [{ parentId: { not: null } }, { projectId: NO_PROJECT }] },
    },
    ...newest,
  });

  const named = await core.flowRuns.heads({ where: { id: { in: merges.map((each) => each.flowRunId) } } });
  const merged = merges.flatMap(({ flowRunId }) => named.filter(({ id }) => id === flowRunId));
  const work = await workViews(core, ended);
  const followed = await followUpsOf(
    core,
    ended.map(({ id }) => id),
  );
  const last = ended.filter(({ id }) => !followed.has(id));
  const isUnmerged = ({ id, state }: FlowRunHead) =>
    state.status === "done" && work.get(id)?.unmerged && work.get(id)?.pull_request?.status !== "closed";
  const ready = [...waiting.filter(isReady), ...last.filter(isUnmerged)].map((head) => itemOf(head));
  const stuck = [
    ...waiting.flatMap((head) => {
      const { wait } = head.state;
      return wait && wait.cause !== "paused" && !isReady(head) ? itemOf(head, causes[wait.cause].label) : [];
    }),
    ...last.flatMap((head) => (head.state.status === "failed" ? itemOf(head, "Failed") : [])),
  ];

  const { cost } = absence;
  if (merged.length + ready.length + stuck.length === 0 && cost.known_usd < 0.005) return null;
  const isCut = waiting.length === take || ended.length === take;
  return {
    ...absence,
    merged: groupOf(
      merged.map((head) => itemOf(head)),
      merges.length === take,
    ),
    ready: groupOf(ready, isCut),
    stuck: groupOf(stuck, isCut),
  };
}
