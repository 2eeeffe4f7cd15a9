import { type BacklogInput, system } from "../../engine/events.ts";
import { Passes } from "../../passes.ts";
import { Alarm } from "../../store/alarm.ts";
import type { Core } from "../../store/core.ts";
import { type Commit, IS_OPEN, laneOf } from "../../store/flow-run.ts";
import { inBacklogTurn } from "./in-backlog-turn.ts";
import { describeLost, readPrerequisites } from "./prerequisites.ts";

/** The CLI changes a project's limit without a commit, so the backlog is also polled. */
const POLL_MS = 15_000;
const AT_ONCE = 500;

type Found = { id: number; projectId: number; version: number; limit: number | null };

async function find({ db }: Core, where: string): Promise<Found[]> {
  const rows = await db.prisma.$queryRawUnsafe<Found[]>(`
    SELECT f."id", f."projectId", f."version", (SELECT "atOnce" FROM "Project" WHERE "id" = f."projectId") AS "limit"
    FROM "FlowRun" f WHERE ${where} ORDER BY f."rank", f."id"`);
  return rows.map(({ id, projectId, version, limit }) => ({
    id: Number(id),
    projectId: Number(projectId),
    version: Number(version),
    limit: limit === null ? null : Number(limit),
  }));
}

const hasPrerequisite = (condition: string) => `EXISTS (
  SELECT 1 FROM "Prerequisite" p JOIN "FlowRun" a ON a."id" = p."afterId" WHERE p."flowRunId" = f."id" AND (${condition}))`;
const IS_LOST = `a."status" IN ('failed', 'stopped')`;
const IS_FOLLOWED = `a."lane" = 'ended' AND EXISTS (SELECT 1 FROM "FlowRun" WHERE "startKey" = 'follows:' || a."id")`;
const MAY_BEGIN = `f."lane" = 'backlog' AND f."held" IS NULL
  AND NOT ${hasPrerequisite(`${IS_LOST} OR (a."status" <> 'done' AND a."ready" IS NULL)`)}`;
const HAS_NEWS = `(f."lane" = 'backlog' AND ${hasPrerequisite(`${IS_LOST} OR ${IS_FOLLOWED}`)})
  OR (f."cause" = 'prerequisite' AND ${hasPrerequisite(IS_FOLLOWED)})`;

/** Sends each flow run its input, unless it has changed since it was found. That change causes another pass. */
async function send(core: Core, found: Found[], inputFor: (after?: number[]) => Promise<BacklogInput>) {
  for (let from = 0; from < found.length; from += AT_ONCE) {
    const some = found.slice(from, from + AT_ONCE);
    const versions = new Map(some.map(({ id, version }) => [id, version]));
    const where = { id: { in: [...versions.keys()] } };
    const heads = await core.flowRuns.heads({ where, orderBy: [{ rank: "asc" }, { id: "asc" }] });
    await Promise.all(
      heads
        .filter(({ id, version }) => versions.get(id) === version)
        .map(async ({ id, state }) =>
          core.flowRuns.dispatch(
            id,
            Object.assign(await inputFor(state.after), { as_of: state.seq }),
            system,
          ),
        ),
    );
  }
}

/** A flow run works while it, or a child in its place, is queued or running. */
async function countWorking({ db }: Core, projectId: number): Promise<number> {
  // Only an integer goes into the text.
  const rows = await db.prisma.$queryRawUnsafe<{ id: number; ancestors: string }[]>(`
    SELECT "id", "ancestors" FROM "FlowRun" f WHERE "projectId" = ${projectId} AND "lane" IN ('queued', 'running')
      AND NOT EXISTS (SELECT 1 FROM "FlowRun" WHERE "parentId" = f."id" AND ${IS_OPEN})`);
  return new Set(rows.map(({ id, ancestors }) => JSON.parse(ancestors)[0] ?? Number(id))).size;
}

/** Starts the flow runs that may start, in order. Returns whether some still wait for their turn. */
async function admit(core: Core): Promise<boolean> {
  const admitted = async () => ({ type: "admitted" }) as const;
  const found = await find(core, MAY_BEGIN);
  if (found.every(({ limit }) => limit === null)) return send(core, found, admitted).then(() => false);
  return inBacklogTurn(core, async () => {
    let someWait = false;
    for (const [projectId, next] of Map.groupBy(await find(core, MAY_BEGIN), ({ projectId }) => projectId)) {
      const limit = next[0]?.limit ?? null;
      const room = limit === null ? Infinity : Math.max(0, limit - (await countWorking(core, projectId)));
      await send(core, next.slice(0, room), admitted);
      someWait ||= next.length > room;
    }
    return someWait;
  });
}

async function advance(core: Core): Promise<boolean> {
  await send(core, await find(core, HAS_NEWS), async (after) => {
    const prerequisites = await readPrerequisites(core, after);
    // A follow-up carries the work on, so it takes the place of the flow run that ended.
    if (prerequisites.some(({ id, head }) => head.id !== id))
      return { type: "edited", after: [...new Set(prerequisites.map(({ head }) => head.id))] };
    const lost = prerequisites.filter(({ standing }) => standing === "lost");
    return { type: "prerequisites_lost", ids: lost.map(({ id }) => id), question: describeLost(lost) };
  });
  return admit(core);
}

const passes = new Passes<Core["flowRuns"]>();
const waitingForTurn = new WeakMap<Core["flowRuns"], boolean>();

/**
 * Begins every flow run in the backlog that may begin, and gives a card to each that has lost a prerequisite. It
 * reads all that from the database, so any process may do it at any time, and a crash loses nothing.
 */
export function advanceBacklog(core: Core): Promise<void> {
  return passes.request(core.flowRuns, async () => waitingForTurn.set(core.flowRuns, await advance(core)));
}

/** For a reply that should show whether a flow run has begun. If advancing fails, the alarm repeats it. */
export async function readAfterAdvancing(core: Core, id: number) {
  await advanceBacklog(core).catch(() => {});
  return core.flowRuns.read(id);
}

function affectsBacklog({ flowRun: { state, parentId }, events }: Commit): boolean {
  const lane = laneOf(state);
  if (lane === "queued" || lane === "running")
    return events.some((event) => event.type === "ready" || (event.type === "started" && event.follows));
  return lane !== "ended" || parentId === null;
}

export function watchBacklog(core: Core): Alarm {
  const alarm = new Alarm(core, async () => {
    await advanceBacklog(core);
    return waitingForTurn.get(core.flowRuns) ? new Date(Date.now() + POLL_MS) : null;
  });
  core.flowRuns.on("committed", (commits) => {
    if (commits.some(affectsBacklog)) alarm.ring();
  });
  alarm.ring();
  return alarm;
}
