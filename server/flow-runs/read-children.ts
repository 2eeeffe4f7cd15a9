import { stripVTControlCharacters } from "node:util";
import { outcomeIn } from "../engine/events.ts";
import type { Status } from "../engine/state.ts";
import type { Json } from "../flows/json.ts";
import type { Core } from "../store/core.ts";
import { type FlowRunHead, originIn } from "../store/flow-run.ts";
import { type FlowRunFilter, readEvents } from "../store/read-flow-runs.ts";
import { asText } from "../text/as-text.ts";
import { oneLine } from "../text/shorten.ts";
import { walkHistory } from "./trail.ts";
import { summaries } from "./views.ts";

const PAGE = 25;
const MAX_TROUBLED = 5;
const MAX_UNSTARTED = 200;
const MAX_STEPS = 10;
const LINE = 300;

const labelOf = (item: Json | undefined) =>
  item === null || item === undefined ? null : oneLine(asText(item), LINE) || null;

export async function countByStatus(
  { db }: Core,
  where: FlowRunFilter,
): Promise<Partial<Record<Status, number>>> {
  const groups = await db.prisma.flowRun.groupBy({ by: "status", where, _count: true });
  return Object.fromEntries(groups.map(({ status, _count }) => [status, _count]));
}

async function readItems({ db }: Core, runIds: number[]): Promise<Map<number | null, Json[]>> {
  const rows = await db.prisma.fanOut.findMany({ where: { runId: { in: runIds } } });
  return new Map(rows.map(({ runId, items }) => [runId, JSON.parse(items)]));
}

/** An error's first line says what happened, and the end of its output says why. */
function gistOf(error: string): string {
  const [first = "", ...output] = stripVTControlCharacters(error).trim().split("\n");
  const end = output.slice(-3).join(" ").slice(-LINE);
  return [first, end].flatMap((part) => oneLine(part, LINE) || []).join(" · ");
}

/** Why a child waits, or what its last step failed with. */
async function causeOf({ db }: Core, { id, state }: FlowRunHead): Promise<string | null> {
  if (state.wait) {
    const { question, detail } = state.wait;
    return detail?.type === "output" ? gistOf(`${question}\n${detail.text}`) : oneLine(question, LINE);
  }
  const seq = state.steps.get(state.step)?.seq;
  if (!seq || (state.status !== "failed" && state.status !== "stopped")) return null;
  const [event = {}] = await readEvents(db, id, [seq]);
  const { error } = outcomeIn(event);
  return error && gistOf(error);
}

async function childViews(core: Core, heads: FlowRunHead[], items: Map<number | null, Json[]>) {
  const views = new Map((await summaries(core, heads)).map((view) => [view.id, view]));
  const children = [];
  for (const head of heads) {
    const view = views.get(head.id);
    if (!view || head.origin.type !== "child") continue;
    const { id, flow, title, status, lane, run, cost } = view;
    const item = labelOf(items.get(head.parentRunId)?.[head.origin.index]) ?? title;
    children.push({ id, flow, item, status, lane, run, cost, cause: await causeOf(core, head) });
  }
  return children;
}

type ChildrenRequest = { id: number; status?: Status; cursor?: number };

/** A flow run's children, the newest first, each with its item. */
export async function listChildren(core: Core, { id, status, cursor }: ChildrenRequest) {
  const found = await core.flowRuns.heads({
    where: { parentId: id, status, id: { lt: cursor } },
    orderBy: { id: "desc" },
    take: PAGE + 1,
  });
  const heads = found.slice(0, PAGE);
  const items = await readItems(core, [...new Set(heads.flatMap((head) => head.parentRunId ?? []))]);
  return {
    items: await childViews(core, heads, items),
    next_cursor: found.length > PAGE ? String(heads.at(-1)?.id) : null,
  };
}

/** The places, among a run's items, of the children that it has started. */
export async function startedIndexes({ db }: Core, parentRunId: number): Promise<Set<number>> {
  const rows = await db.prisma.flowRun.findMany({ where: { parentRunId }, select: { origin: true } });
  return new Set(rows.map(originIn).flatMap((origin) => (origin.type === "child" ? origin.index : [])));
}

async function readFanOut(core: Core, step: string, parentRunId: number) {
  const lists = await readItems(core, [parentRunId]);
  const items = lists.get(parentRunId) ?? [];
  const counts = await countByStatus(core, { parentRunId });
  const started = Object.values(counts).reduce((sum, count) => sum + count, 0);
  const taken = started < items.length && (await startedIndexes(core, parentRunId));
  const unstarted = taken ? items.filter((_, index) => !taken.has(index)) : [];
  const troubled: FlowRunHead[] = [];
  for (const status of ["waiting", "failed", "stopped"] as const) {
    const take = MAX_TROUBLED - troubled.length;
    if (counts[status] && take > 0)
      troubled.push(
        ...(await core.flowRuns.heads({ where: { parentRunId, status }, orderBy: { since: "asc" }, take })),
      );
  }
  return {
    step,
    run_id: parentRunId,
    total: started + unstarted.length,
    counts,
    troubled: await childViews(core, troubled, lists),
    unstarted: { count: unstarted.length, items: unstarted.slice(0, MAX_UNSTARTED).map(labelOf) },
  };
}

/** How many child flow runs have each status. */
export const countChildren = (core: Core, parentId: number) => countByStatus(core, { parentId });

/**
 * How far the last run of each step with children came. An earlier run's counts would be false, since a retry takes
 * over its finished children.
 */
export async function readFanOuts(core: Core, id: number) {
  const { fanOuts } = await walkHistory(core, await core.flowRuns.head(id));
  const found = [];
  for (const [step, runId] of [...fanOuts].slice(-MAX_STEPS)) found.push(await readFanOut(core, step, runId));
  return found;
}
