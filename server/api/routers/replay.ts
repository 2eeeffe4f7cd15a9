import { z } from "zod";
import { forkFlowRun } from "../../flow-runs/fork.ts";
import { flowRunView } from "../../flow-runs/views.ts";
import {
  type FlowRunReplay,
  replayFlow,
  replayFlowRun,
  versionOf,
} from "../../improve/replay/replay-flow-runs.ts";
import { summarise } from "../../improve/replay/summary.ts";
import { MAX_TRIALS, startTrials } from "../../improve/trial.ts";
import { catalogOf, findProject } from "../../projects/projects.ts";
import { requireVisible } from "../../store/visibility.ts";
import { id, project } from "../fields.ts";
import { adminProcedure, memberProcedure, rest, router } from "../trpc.ts";
import { flowQuery } from "./insights.ts";

const source = z.string().optional().describe("A version of the flow file. Default: the file as it is now.");
const report = (items: FlowRunReplay[]) => ({ summary: summarise(items), items });

// Replays change nothing. They are mutations because a flow file does not fit in an address.
export const replayRouter = router({
  flow: memberProcedure
    .meta(
      rest("POST", "/flows/{name}/replay", "Replay a flow's last ended flow runs against a version of it."),
    )
    .input(flowQuery.extend({ source }))
    .mutation(async ({ ctx, input }) => report(await replayFlow(ctx.app, input))),

  flowRun: memberProcedure
    .meta(
      rest(
        "POST",
        "/flow-runs/{id}/replay",
        "Replay one flow run against a version of its flow, or its `own` copy.",
      ),
    )
    .input(z.strictObject({ id, source, own: z.boolean().optional() }))
    .mutation(async ({ ctx, input }) => report(await replayFlowRun(ctx.app, input))),

  fork: memberProcedure
    .meta(
      rest(
        "POST",
        "/flow-runs/{id}/fork",
        "Run again from a step, as a new flow run with the workspace as it was then.",
      ),
    )
    .input(
      z.strictObject({
        id,
        step: z.string(),
        run_id: id.optional().describe("One of the step's runs, or an `ask` step's wait. Default: the last."),
        current: z.boolean().optional().describe("Use the flow's file as it is now."),
      }),
    )
    .mutation(async ({ ctx: { app, actor }, input }) =>
      flowRunView(app, await forkFlowRun(app, input, actor)),
    ),

  // Running a flow that no file holds takes as much trust as writing one.
  trial: adminProcedure
    .meta(
      rest(
        "POST",
        "/flows/{name}/trial",
        "Run past inputs for real against a version of a flow. Nothing is pushed.",
      ),
    )
    .input(
      z.strictObject({
        name: z.string(),
        project: project.optional(),
        source,
        flow_runs: z.array(id).min(1).max(MAX_TRIALS),
        budget: z.strictObject({ usd: z.number().positive(), minutes: z.number().positive() }),
      }),
    )
    .mutation(async ({ ctx: { app, actor }, input: { name, flow_runs: ids, budget, ...input } }) => {
      for (const each of ids) await requireVisible(app, actor.id, each);
      const project = await findProject(app, input.project);
      const version = versionOf(catalogOf(app, project), name, input.source);
      const request = { projectId: project.id, name, ...version, ids, budget };
      return { items: await startTrials(app, request, actor) };
    }),
});
