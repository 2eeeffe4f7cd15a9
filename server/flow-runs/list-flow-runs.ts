import type { Status } from "../engine/state.ts";
import type { Cause } from "../engine/waits.ts";
import { type Lane, searchable } from "../store/flow-run.ts";
import type { FlowRunFilter } from "../store/read-flow-runs.ts";
import type { Core } from "./core.ts";
import { summaries } from "./views.ts";

export type Filter = {
  project?: number;
  flow?: string;
  cause?: Cause;
  /** A member's id: what they have claimed, and what they started that nobody else has claimed. */
  mine?: string;
  search?: string;
};

function whereOf({ project, flow, cause, mine, search }: Filter): FlowRunFilter {
  const words = searchable(search ?? "")
    .split(/\s+/)
    .filter(Boolean);
  const AND: FlowRunFilter[] = words.map((word) => {
    const id = /^#?(\d{1,9})$/.exec(word)?.[1];
    if (id && word.startsWith("#")) return { id: Number(id) };
    return {
      OR: [
        { about: { contains: word } },
        { question: { contains: word } },
        ...(id ? [{ id: Number(id) }] : []),
      ],
    };
  });
  if (mine) AND.push({ OR: [{ ownerId: mine }, { ownerId: null, startedBy: mine }] });
  return { projectId: project, flow, cause, AND };
}

export type ListRequest = Filter & { status?: Status; parent?: number; limit: number; cursor?: number };

/** The newest first. The cursor is an id, so paging misses nothing while flow runs start and end. */
export async function listFlowRuns(core: Core, { status, parent, limit, cursor, ...filter }: ListRequest) {
  const heads = await core.flowRuns.heads({
    where: { ...whereOf(filter), status, parentId: parent, id: { lt: cursor } },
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
    where: { ...whereOf(filter), lane, ...rest },
    orderBy: [{ since: order }, { id: order }],
    take: limit + 1,
  });
  const items = await summaries(core, heads.slice(0, limit));
  const last = heads.length > limit ? items.at(-1) : undefined;
  return { items, next: last ? { since: last.since, id: last.id } : null };
}

/** Ended flow runs are not counted: there is no bound to them. */
export async function countOpenLanes({ db }: Core, filter: Filter) {
  const count = (lane: Lane) => db.prisma.flowRun.count({ where: { ...whereOf(filter), lane } });
  const [queued, running, needs_you] = await Promise.all([
    count("queued"),
    count("running"),
    count("needs_you"),
  ]);
  return { queued, running, needs_you };
}
