import type { Status } from "../engine/state.ts";
import type { Cause } from "../engine/waits.ts";
import { limits } from "../limits.ts";
import type { Core } from "../store/core.ts";
import { type Lane, NO_PROJECT } from "../store/flow-run.ts";
import type { FlowRunFilter, FlowRunQuery } from "../store/read-flow-runs.ts";
import { candidatesFor, wordsOf } from "../store/search-words.ts";
import { type Viewer, visibleTo } from "../store/visibility.ts";
import { summaries } from "./views.ts";

export type Filter = {
  /** Who asks. Without one, no private flow run is found. */
  viewer?: Viewer;
  project?: number;
  flow?: string;
  cause?: Cause;
  /** A member's id: what they have claimed, and what they started that nobody else has claimed. */
  mine?: string;
  /** Starts of words in the flow's name, the arguments or the question; or a flow run's number. */
  search?: string;
};

const MAX_WORDS = 8;

/** `among` are the only flow runs that can match, where those are few. */
type Found = { matches: FlowRunFilter; among?: number[] };

async function searchFor({ db }: Core, search = ""): Promise<Found> {
  if (!search.trim()) return { matches: {} };
  const [, hash, digits] = /^(#?)(\d{1,9})$/.exec(search.trim()) ?? [];
  const numbered = digits ? [Number(digits)] : [];
  const words = hash ? [] : wordsOf(search).slice(0, MAX_WORDS);
  if (words.length === 0) return { matches: {}, among: numbered };

  const AND = words.map((word) => ({
    OR: [{ about: { contains: ` ${word}` } }, { question: { contains: ` ${word}` } }],
  }));
  const candidates = await candidatesFor(db.prisma, words);
  return { matches: { OR: [{ AND }, { id: { in: numbered } }] }, among: candidates?.concat(numbered) };
}

function whereOf(
  { viewer, project, flow, cause, mine }: Filter,
  found: Found,
  more: FlowRunFilter,
): FlowRunFilter {
  // Only a wait has a cause.
  if (cause && (more.lane ?? "needs_you") !== "needs_you") return { id: { in: [] } };
  const where = {
    projectId: project,
    flow,
    cause,
    ownerId: mine,
    ...more,
    AND: [found.matches, visibleTo(viewer)],
  };
  // SQLite would sooner walk a whole column's index than look up a few ids. Twice negated, a condition uses none.
  return found.among ? { id: { in: found.among }, NOT: { NOT: where } } : where;
}

export type ListRequest = Filter & { status?: Status; parent?: number; limit: number; cursor?: number };

/** The newest first. The cursor is an id, so paging misses nothing while flow runs start and end. */
export async function listFlowRuns(core: Core, { status, parent, limit, cursor, ...filter }: ListRequest) {
  const found = await searchFor(core, filter.search);
  const heads = await core.flowRuns.heads({
    where: whereOf(filter, found, { status, parentId: parent, id: { lt: cursor } }),
    orderBy: { id: "desc" },
    take: limit + 1,
  });
  const items = await summaries(core, heads.slice(0, limit));
  return { items, next_cursor: heads.length > limit ? String(items.at(-1)?.id) : null };
}

export type LaneRequest = Filter & { lane: Lane; limit: number; after?: { since: string; id: number } };

/** Narrows a column to a few flow runs, or leaves a few out. */
type Part = { only?: number[]; without?: number[] };

/** One column of the board: the oldest first, except in Ended. */
export async function readLane(
  core: Core,
  { lane, limit, after, ...filter }: LaneRequest,
  { only, without }: Part = {},
) {
  const [order, beyond, from] =
    lane === "ended" ? (["desc", "lt", "lte"] as const) : (["asc", "gt", "gte"] as const);
  const rest = after && {
    since: { [from]: after.since },
    OR: [{ since: { [beyond]: after.since } }, { id: { [beyond]: after.id } }],
  };
  // Unless they are looked for, a fan-out's children and terminal sessions would bury the rest.
  // Negated, this uses no index.
  const tops =
    lane === "ended" && !filter.flow && !filter.search
      ? { NOT: { OR: [{ parentId: { not: null } }, { projectId: NO_PROJECT }] } }
      : {};
  const found = await searchFor(core, filter.search);
  if (only) found.among = found.among?.filter((id) => only.includes(id)) ?? only;
  const heads = await core.flowRuns.heads({
    where: whereOf(filter, found, { lane, id: { notIn: without }, ...rest, ...tops }),
    orderBy: [{ since: order }, { id: order }],
    take: limit + 1,
  });
  const items = await summaries(core, heads.slice(0, limit));
  const last = heads.length > limit ? items.at(-1) : undefined;
  // The newest flow run of a piece of work stands for it all.
  const shown = filter.search ? items : items.filter(({ followed_by }) => followed_by === null);
  return { items: shown, next: last ? { since: last.since, id: last.id } : null };
}

export type BacklogRequest = Omit<LaneRequest, "lane"> & { after?: { rank?: number } };

/** The Backlog column: first those that are queued, and then those that have not begun, in their order. */
export async function readBacklog(core: Core, { limit, after, ...filter }: BacklogRequest) {
  const rank = after?.rank;
  const queued =
    rank === undefined ? await readLane(core, { ...filter, lane: "queued", limit, after }) : null;
  if (queued?.next) return queued;
  const rest = rank !== undefined && { OR: [{ rank: { gt: rank } }, { rank, id: { gt: after?.id } }] };
  const heads = await core.flowRuns.heads({
    where: whereOf(filter, await searchFor(core, filter.search), { lane: "backlog", ...rest }),
    orderBy: [{ rank: "asc" }, { id: "asc" }],
    take: limit + 1,
  });
  const items = await summaries(core, heads.slice(0, limit));
  const last = heads.length > limit ? heads[limit - 1] : undefined;
  return {
    items: [...(queued?.items ?? []), ...items],
    next: last
      ? { since: new Date(last.since).toISOString(), id: last.id, rank: last.state.backlog?.rank }
      : null,
  };
}

/** The flow runs under a filter that meet further conditions, the oldest first. */
export async function headsUnder(core: Core, filter: Filter, more: FlowRunFilter, take: number) {
  const where = whereOf(filter, await searchFor(core, filter.search), more);
  return core.flowRuns.heads({ where, orderBy: [{ since: "asc" }, { id: "asc" }], take });
}

/** Ended flow runs are not counted: there is no bound to them. */
export async function countOpenLanes(core: Core, filter: Filter) {
  const found = await searchFor(core, filter.search);
  // No index can count the matches of a search. In the column's own order, the count can stop early.
  const cap: Pick<FlowRunQuery, "take" | "orderBy"> = filter.search
    ? { take: limits.searchCount + 1, orderBy: { since: "asc" } }
    : {};
  const count = (lane: Lane) =>
    core.db.prisma.flowRun.count({ where: whereOf(filter, found, { lane }), ...cap });
  const [backlog, queued, running, needs_you, in_review] = await Promise.all([
    count("backlog"),
    count("queued"),
    count("running"),
    count("needs_you"),
    count("in_review"),
  ]);
  return { backlog, queued, running, needs_you, in_review };
}
