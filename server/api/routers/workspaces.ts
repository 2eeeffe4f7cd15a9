import { z } from "zod";
import { flowRunView } from "../../flow-runs/views.ts";
import { workspaceIdOf } from "../../flow-runs/workspaces.ts";
import { startLanding } from "../../landing/start-landing.ts";
import { describeBases } from "../../projects/bases.ts";
import { findProject } from "../../projects/projects.ts";
import { forgeOf } from "../../pull-requests/workspace-forge.ts";
import { readChanges } from "../../runner/workers/read-changes.ts";
import { readTotals } from "../../runner/workers/read-totals.ts";
import type { Core } from "../../store/core.ts";
import { describeWorkspace } from "../../workspace/describe-workspace.ts";
import { findWorkspace } from "../../workspace/workspace.ts";
import { id } from "../fields.ts";
import { memberProcedure, rest, router, viewerProcedure } from "../trpc.ts";

const ownerOf = async (core: Core, id: number) => workspaceIdOf(core, await core.flowRuns.head(id));
const snapshot = z.string().describe("`before` or `after` from the `changes` of a run in history.");

export const workspacesRouter = router({
  get: viewerProcedure
    .meta(
      rest(
        "GET",
        "/flow-runs/{id}/workspace",
        "Read a flow run's folder, branch and pull request. Empty until it has a workspace.",
      ),
    )
    .input(z.object({ id }))
    .query(async ({ ctx: { app }, input }) => describeWorkspace(app, await ownerOf(app, input.id))),

  diff: viewerProcedure
    .meta(
      rest(
        "GET",
        "/flow-runs/{id}/diff",
        "Read all of a flow run's changes, or those between two snapshots. Empty outside git.",
      ),
    )
    .input(z.object({ id, before: snapshot.optional(), after: snapshot.optional() }))
    .query(async ({ ctx: { app }, input: { id, ...range } }) =>
      readChanges(app, { read: "diff", flowRunId: await ownerOf(app, id), ...range }),
    ),

  land: memberProcedure
    .meta(
      rest(
        "POST",
        "/flow-runs/{id}/land",
        "Merge an ended flow run's work. Returns the `land` flow run that does it.",
      ),
    )
    .input(
      z.strictObject({
        id,
        merge: z
          .boolean()
          .default(true)
          .describe("With false, it opens a pull request, and asks before it merges."),
        check: z.string().optional().describe("The test command."),
      }),
    )
    .mutation(async ({ ctx: { app, actor }, input: { id, ...how } }) =>
      flowRunView(app, await startLanding(app, id, how, actor)),
    ),

  /** Whether its work could go to a pull request. */
  hasForge: viewerProcedure.input(z.object({ id })).query(async ({ ctx: { app }, input }) => {
    const workspace = await findWorkspace(app, await ownerOf(app, input.id));
    return Boolean(workspace && (await forgeOf(app, workspace)));
  }),

  branches: viewerProcedure
    .meta(
      rest(
        "GET",
        "/projects/{id}/branches",
        "List a project's branches and uncommitted changes. Empty outside git.",
      ),
    )
    .input(z.object({ id }))
    .query(async ({ ctx: { app }, input }) => describeBases(app, await findProject(app, input.id))),

  /** `as_of`, the id of a wait or a run, is there so that a page's cache keeps the totals of each apart. */
  totals: viewerProcedure
    .input(z.object({ id, as_of: id.optional() }))
    .query(({ ctx, input }) => readTotals(ctx.app, input.id)),
});
