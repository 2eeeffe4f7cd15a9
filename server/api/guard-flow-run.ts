import { Refusal } from "../errors.ts";
import { NO_PROJECT } from "../store/flow-run.ts";
import { noSuchFlowRun } from "../store/read-flow-runs.ts";
import type { Store } from "../store/store.ts";
import { maySee, type Viewer } from "../store/visibility.ts";
import { id } from "./fields.ts";

/** Where `id` names something else. In any other procedure it is taken for a flow run's, so a new one is guarded. */
const hasOtherIds =
  /^(?:(?:account|agents|incomingWebhooks|outgoingWebhooks|projects|push|rules|schedules|secrets|team|tokens|workers)\.|workspaces\.branches$)/;

/** These need a run, a workspace or a flow file on the server. */
const notForSessions: Record<string, string> = {
  "flows.fromFlowRun": "cannot be saved as a flow",
  "messages.pause": "cannot be paused",
  "previews.open": "has no preview",
  "replay.flowRun": "cannot be replayed",
  "replay.fork": "cannot be run again",
  "waits.go_to": "has no other step to go to",
  "waits.propose": "gets no proposals",
  "workspaces.diff": "has no diff",
  "workspaces.land": "has no work to land",
};

/** Comes before every procedure, so that none has to check who may see the flow run that it is given. */
export async function guardFlowRun({ db }: Store, viewer: Viewer, procedure: string, input: unknown) {
  const flowRunId = id.safeParse((input as { id?: unknown } | null | undefined)?.id).data;
  if (flowRunId === undefined || hasOtherIds.test(procedure)) return;
  const [row] = await db.prisma.$queryRaw<{ privateTo: string | null; projectId: number | bigint }[]>`
    SELECT "privateTo", "projectId" FROM "FlowRun" WHERE "id" = ${flowRunId}`;
  if (!row) return;
  if (!maySee(viewer, row)) throw noSuchFlowRun(flowRunId);
  const reason = notForSessions[procedure];
  if (reason && Number(row.projectId) === NO_PROJECT)
    throw new Refusal(
      "action_not_available",
      `Flow run ${flowRunId} is a session in a terminal on its owner's machine, so it ${reason}.`,
    );
}
