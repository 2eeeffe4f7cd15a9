import type { Status } from "../engine/state.ts";
import type { Cause } from "../engine/waits.ts";
import type { Lane } from "../store/flow-run.ts";
import type { FlowRunFilter } from "../store/read-flow-runs.ts";
import { candidatesFor, wordsOf } from "../store/search-words.ts";
import type { Core } from "./core.ts";
import { summaries } from "./views.ts";

export type Filter = {
  project?: number;
  flow?: string;
  cause?: Cause;
  /** A member's id: what they have claimed, and what they started that nobody else has claimed. */
  mine?: string;
  /** Starts of words in the flow's name, the arguments or the question; or a flow run's number. */
  search?: string;
};

const MOST_WORDS = 8;

async function searchFor({ db }: Core, search: string): Promise<FlowRunFilter> {
  const [, hash, digits] = /^(#?)(\d{1,9})$/.exec(search.trim()) ?? [];
  const numbered = digits ? [Number(digits)] : [];
  const words = hash ? [] : wordsOf(search).slice(0, MOST_WORDS);
  if (words.length === 0) return search.trim() ? { id: { in: numbered } } : {};

  const AND = words.map((word) => ({
    OR: [{ about: { contains: ` ${word}` } }, { question: { contains: ` ${word}` } }],
  }));
  const matches = { OR: [{ AND }, { id: { in: numbered } }] };
  for (const word of words.toSorted((a, b) => b.length - a.length)) {
    const candidates = await candidatesFor(db.prisma, word);
    if (!candidates) continue;
    // Asked on its own, this reads only the candidates, whichever indexes the other filters suggest.
    const where = { id: { in: [...candidates, ...numbered] }, ...matches };
    return {
      id: { in: (await db.prisma.flowRun.findMany({ where, select: { id: true } })).map(({ id }) => id) },
    };
  }
  return matches;
}

function whereOf({ project, flow, cause, mine }: Filter, found: FlowRunFilter, lane?: Lane): FlowRunFilter {
  // Only a wait has a cause or an owner.
  const mayWait = lane === undefined || lane === "needs_you";
  if (cause && !mayWait) return { id: { in: [] } };
  const whose = !mine
    ? {}
    : mayWait
      ? { OR: [{ ownerId: mine }, { ownerId: null, startedBy: mine }] }
      : { startedBy: mine };
  return { lane, projectId: project, flow, cause, AND: [found, whose] };
}

export type ListRequest = Filter & { status?: Status; parent?: number; limit: number; cursor?: number };

/** The newest first. The cursor is an id, so paging misses nothing while flow runs start and end. */
export async function listFlowRuns(core: Core, { status, parent, limit, cursor, ...filter }: ListRequest) {
  const where = whereOf(filter, await searchFor(core, filter.search ?? ""));
  const heads = await core.flowRuns.heads({
    where: { ...where, status: status ?? (filter.cause && "waiting"), parentId: parent, id: { lt: cursor } },
    orderBy: { id: "desc" },
    take: limit + 1,
  });
  const items = await summaries(core, heads.slice(0, limit));
  return { items, next_cursor: heads.length > limit ? String(items.at(-1)?.id) : null };
}

export type LaneRequest = Filter & { lane: Lane; limit: number; after?: { since: string; id: number } };

/** One column of the board: the oldest first, but for Ended. */
export async function readLane(core: Core, { lane, limit, after, ...filter }: LaneRequest) {
  const [order, beyond, from] =
    lane === "ended" ? (["desc", "lt", "lte"] as const) : (["asc", "gt", "gte"] as const);
  const rest = after && {
    since: { [from]: after.since },
    OR: [{ since: { [beyond]: after.since } }, { id: { [beyond]: after.id } }],
  };
  const heads = await core.flowRuns.heads({
    where: { ...whereOf(filter, await searchFor(core, filter.search ?? ""), lane), ...rest },
    orderBy: [{ since: order }, { id: order }],
    take: limit + 1,
  });
  const items = await summaries(core, heads.slice(0, limit));
  const last = heads.length > limit ? items.at(-1) : undefined;
  return { items, next: last ? { since: last.since, id: last.id } : null };
}

/** Ended flow runs are not counted: there is no bound to them. */
export async function countOpenLanes(core: Core, filter: Filter) {
  const found = await searchFor(core, filter.search ?? "");
  const count = (lane: Lane) => core.db.prisma.flowRun.count({ where: whereOf(filter, found, lane) });
  const [queued, running, needs_you] = await Promise.all([
    count("queued"),
    count("running"),
    count("needs_you"),
  ]);
  return { queued, running, needs_you };
}
