import { z } from "zod";
import { type CatalogEntry, findFlow, flowScopes, listFlowsInTurns } from "../../flows/catalog.ts";
import { flowFromRun } from "../../flows/flow-from-run.ts";
import { checkFlow, deleteFlowAs, runnableFlows, saveFlowAs } from "../../projects/flow-files.ts";
import { catalogOf, findProject } from "../../projects/projects.ts";
import { id, project } from "../fields.ts";
import { adminProcedure, memberProcedure, rest, router, viewerProcedure } from "../trpc.ts";

const scope = z.enum(flowScopes);
const named = { name: z.string(), project: project.optional() };

const fileView = ({ flow, ...file }: CatalogEntry) => ({ ...file, definition: flow });

export const flowsRouter = router({
  list: viewerProcedure
    .meta(rest("GET", "/flows", "List the flows that a project can run."))
    .input(z.object({ project: project.optional() }))
    .query(({ ctx, input }) => runnableFlows(ctx.app, input.project)),

  /** Every file, the overridden ones too. */
  files: viewerProcedure.input(z.object({ project: id })).query(async ({ ctx: { app }, input }) => ({
    items: (await listFlowsInTurns(catalogOf(app, await findProject(app, input.project)))).map(
      ({ name, scope, flow, errors, overrides, overridden_by }) => ({
        name,
        scope,
        description: flow?.description ?? null,
        error: errors[0] ?? null,
        overrides,
        overridden_by,
      }),
    ),
  })),

  get: viewerProcedure
    .meta(rest("GET", "/flows/{name}", "Read a flow file."))
    .input(z.object({ ...named, scope: scope.optional() }))
    .query(async ({ ctx: { app }, input }) =>
      fileView(findFlow(catalogOf(app, await findProject(app, input.project)), input.name, input.scope)),
    ),

  /** A mutation, since a file does not fit in a URL. */
  check: memberProcedure
    .meta(rest("POST", "/flow-checks", "Check a flow file, and save nothing."))
    .input(z.strictObject({ source: z.string(), project: project.optional() }))
    .mutation(async ({ ctx: { app }, input }) =>
      checkFlow(app, await findProject(app, input.project), input.source),
    ),

  save: adminProcedure
    .meta(
      rest(
        "PUT",
        "/flows/{name}",
        "Write a flow file. To change one, give the `hash` that you read as `replaces`.",
      ),
    )
    .input(
      z.strictObject({
        ...named,
        scope: scope.default("project"),
        source: z.string(),
        replaces: z.string().nullable().default(null),
      }),
    )
    .mutation(async ({ ctx: { app, user }, input: { project, ...save } }) =>
      fileView(await saveFlowAs(app, user, await findProject(app, project), save)),
    ),

  delete: adminProcedure
    .meta(
      rest(
        "DELETE",
        "/flows/{name}",
        "Delete a flow file. With `hash`, only if it is still the one that you read.",
      ),
    )
    .input(z.strictObject({ ...named, scope: scope.default("project"), hash: z.string().optional() }))
    .mutation(async ({ ctx: { app, user }, input: { project, ...target } }) =>
      deleteFlowAs(app, user, await findProject(app, project), target),
    ),

  /** What "Save as flow" starts from. */
  fromFlowRun: viewerProcedure.input(z.object({ id })).query(async ({ ctx: { app }, input }) => {
    const { name, flowHash, state, projectId } = await app.flowRuns.head(input.id);
    const source = await app.flowRuns.copies.source(flowHash);
    return { ...flowFromRun({ name, source, args: state.args }), project_id: projectId };
  }),
});
