import { messageOf } from "../errors.ts";
import { readSecrets } from "../secrets/read-secrets.ts";
import type { Store } from "../store/store.ts";
import { oneLine } from "../text/shorten.ts";
import { adoptWorkspace } from "../workspace/adopt-workspaces.ts";
import { describeLeftovers } from "../workspace/work/check-work.ts";
import { releaseChild } from "../workspace/work/merge-into.ts";
import { saveWork, UnclearWork } from "../workspace/work/save-work.ts";
import {
  findWorkspace,
  isPresent,
  isWorktree,
  updateWorkspace,
  type Workspace,
} from "../workspace/workspace.ts";

const SUBJECT_LENGTH = 72;

type Options = {
  /** It has run its last step, and is `done` once this succeeds. */
  finishing?: boolean;
  /** Other flow runs are to build on its work, so all of it must be saved. */
  sharing?: boolean;
  /** The option that a person chose on the card of an earlier, failed save. */
  chosen?: string;
  warn?(message: string): void;
  signal?: AbortSignal;
};

/** Saves the work of a flow run that waits or has ended, if it has a worktree. Throws what a card should say. */
export async function saveFlowRun(
  store: Store,
  flowRunId: number,
  { finishing, sharing, chosen, warn, signal }: Options = {},
) {
  const worktree = await findWorkspace(store, flowRunId);
  const isRun = finishing || sharing;
  if (worktree && isRun) await adoptWorkspace(store, worktree);
  // One that is to be made again, as after a restore, is saved from its last snapshot.
  if (!isWorktree(worktree) || !(worktree.stage === "ready" || awaitsRebuild(worktree))) return;
  const flowRun = await readFlowRun(store, flowRunId);
  const message = subjectOf(flowRun);
  const isLast = finishing || flowRun.lane === "ended";
  // Only a run may report a missing worktree, because the next one then makes it again.
  if (!isRun && worktree.stage === "ready" && !isPresent(worktree)) return;
  try {
    if (flowRun.isolated && (finishing || flowRun.status === "done"))
      await releaseChild(store, flowRunId, { message, chosen });
    else {
      const { commit, base } = await saveWork(store, flowRunId, {
        message,
        provisional: !isLast,
        chosen,
        signal,
      });
      if (warn && isPresent(worktree))
        for (const note of await describeLeftovers(store, { ...worktree, saved: commit, workBase: base }))
          warn(note);
      if (isLast && isPresent(worktree)) await updateWorkspace(store, flowRunId, { stage: "saved" });
    }
  } catch (error) {
    // It may name files, and goes on to a card.
    if (error instanceof Error)
      error.message = (await readSecrets(store, flowRun.projectId)).mask.text(error.message);
    // Trying again would not help, and clean-up keeps a worktree that holds more than its branch.
    const isOver = flowRun.lane === "ended" && error instanceof UnclearWork;
    await updateWorkspace(store, flowRunId, {
      saveProblem: messageOf(error),
      ...(isOver && { stage: "saved" }),
    });
    // At a wait, later steps may yet clear it up.
    if (isRun || !(error instanceof UnclearWork)) throw error;
  }
}

const awaitsRebuild = ({ stage, work }: Workspace) =>
  work !== null && (stage === "reserved" || stage === "checked_out");

/** Gives a parallel child that is done a branch for the changes that its parent has not merged, and returns its name. */
export async function saveUnmerged(store: Store, flowRunId: number): Promise<string | undefined> {
  const child = await findWorkspace(store, flowRunId);
  if (!isWorktree(child) || !child.work || child.work === child.start) return undefined;
  return (await saveWork(store, flowRunId, { message: subjectOf(await readFlowRun(store, flowRunId)) }))
    .branch;
}

/** For a run whose children will not be merged. */
export async function saveUnmergedChildren(store: Store, parentRunId: number): Promise<void> {
  const rows = await store.db.prisma.$queryRaw<Row[]>`
    SELECT "flowRunId" FROM "FlowRun" JOIN "Workspace" ON "flowRunId" = "id"
    WHERE "parentRunId" = ${parentRunId} AND "status" = 'done' AND "work" <> "start" AND "savedWork" IS NULL`;
  for (const row of rows) await tryTo(saveUnmerged, store, row);
}

/** Saves what a crash, or a failure of git, left unsaved. */
export async function saveLeftOver(store: Store, signal?: AbortSignal): Promise<void> {
  const rows = await store.db.prisma.$queryRaw<Row[]>`
    SELECT "flowRunId" FROM "Workspace" JOIN "FlowRun" ON "flowRunId" = "id" WHERE "kind" = 'worktree' AND "stage" = 'ready'
      AND ("lane" = 'ended' OR ("lane" = 'needs_you' AND COALESCE("savedWork", '') <> COALESCE("work", "start")))`;
  for (const row of rows) if (!signal?.aborted) await tryTo(saveFlowRun, store, row);
}

type Row = { flowRunId: number | bigint };

async function tryTo(
  save: (store: Store, id: number) => Promise<unknown>,
  store: Store,
  row: Row,
): Promise<void> {
  const flowRunId = Number(row.flowRunId);
  await save(store, flowRunId).catch((error) =>
    store.logger.warn({ flowRunId, reason: messageOf(error) }, "Could not save a flow run's work"),
  );
}

function readFlowRun({ db }: Store, id: number) {
  const select = {
    id: true,
    projectId: true,
    flow: true,
    args: true,
    status: true,
    lane: true,
    isolated: true,
  };
  return db.prisma.flowRun.findUniqueOrThrow({ where: { id }, select });
}

/** "task #12: Add a dark theme", with the first argument that is text. */
function subjectOf({ id, flow, args, status }: { id: number; flow: string; args: string; status: string }) {
  const about = Object.values(JSON.parse(args)).find((value) => typeof value === "string" && value.trim());
  const ending = status === "failed" || status === "stopped" ? ` (${status})` : "";
  return oneLine(`${flow} #${id}${ending}${about ? `: ${about}` : ""}`, SUBJECT_LENGTH);
}
