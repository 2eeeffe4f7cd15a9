import type { HistoryEvent } from "../engine/events.ts";
import { hasEnded } from "../engine/state.ts";
import type { CommitHook } from "./flow-run.ts";
import { rowInserter } from "./insert-rows.ts";
import { searchable, wordsAbout } from "./search-words.ts";

const insertPrerequisites = rowInserter("Prerequisite", ["flowRunId", "afterId"]);

const DELETE_PREREQUISITES = `DELETE FROM "Prerequisite" WHERE "flowRunId" = ?`;

const touchesBacklog = (event: HistoryEvent) =>
  event.type === "started" ? Boolean(event.backlog) : backlogEvents.has(event.type);

const backlogEvents = new Set(["held", "released", "moved", "edited", "admitted", "ready"]);

/** Keeps what the backlog's queries read. Few commits change any of it, so it is apart from the row's own update. */
export const writeBacklog: CommitHook = async (tx, commits) => {
  for (const { flowRun, events } of commits) {
    const { id, state } = flowRun;
    if (state.after && hasEnded(state)) await tx.query(DELETE_PREREQUISITES, [id]);
    if (!state.backlog && !events.some(touchesBacklog)) continue;
    const backlog = hasEnded(state) ? undefined : state.backlog;
    await tx.query(`UPDATE "FlowRun" SET "rank" = ?, "held" = ?, "ready" = ? WHERE "id" = ?`, [
      backlog?.rank ?? null,
      backlog?.held ? 1 : null,
      state.ready ? 1 : null,
      id,
    ]);
    if (events.some(({ type }) => type === "edited"))
      await tx.query(`UPDATE "FlowRun" SET "args" = ?, "about" = ?, "flowHash" = ? WHERE "id" = ?`, [
        JSON.stringify(state.args),
        searchable(wordsAbout(flowRun)),
        flowRun.flowHash,
        id,
      ]);
    if (!state.after || hasEnded(state)) continue;
    await tx.query(DELETE_PREREQUISITES, [id]);
    // A prerequisite's branch is in its worker's copy of the project, which other workers may not share.
    if (state.after.length > 0 && events.some(({ type }) => type === "admitted"))
      await tx.query(
        `INSERT INTO "Placement" ("flowRunId", "workerId")
         SELECT CAST(? AS INTEGER), "workerId" FROM "Placement" JOIN "FlowRun" ON "id" = "flowRunId"
         WHERE "flowRunId" IN (${state.after.map(() => "?")}) AND "projectId" = ?
           AND "workerId" IN (SELECT "id" FROM "Worker" WHERE "state" = 'live' AND NOT "draining")
         LIMIT 1 ON CONFLICT DO NOTHING`,
        [id, ...state.after, flowRun.projectId],
      );
    await insertPrerequisites(
      tx,
      state.after.map((afterId) => ({ flowRunId: id, afterId })),
    );
  }
};
