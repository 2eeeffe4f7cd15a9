import { z } from "zod";
import { statuses } from "../../engine/state.ts";
import { readLeadUp } from "../../flow-runs/lead-up.ts";
import { countChildren, listChildren, readFanOuts } from "../../flow-runs/read-children.ts";
import { readEnding } from "../../flow-runs/read-ending.ts";
import { readLogPart } from "../../flow-runs/read-log-part.ts";
import { readTrail } from "../../flow-runs/trail.ts";
import { cursor, id } from "../fields.ts";
import { router, viewerProcedure } from "../trpc.ts";

/** What only the pages read about a flow run. */
export const inspectRouter = router({
  trail: viewerProcedure.input(z.object({ id })).query(({ ctx, input }) => readTrail(ctx.app, input.id)),

  leadUp: viewerProcedure.input(z.object({ id })).query(({ ctx, input }) => readLeadUp(ctx.app, input.id)),

  logPart: viewerProcedure
    .input(z.object({ id, run_id: id, after: id.optional(), before: id.optional(), known: id.optional() }))
    .query(({ ctx, input: { id, run_id, ...range } }) =>
      readLogPart(ctx.app, { flowRunId: id, runId: run_id, ...range }),
    ),

  children: viewerProcedure
    .input(z.object({ id }))
    .query(({ ctx, input }) => countChildren(ctx.app, input.id)),

  fanOuts: viewerProcedure.input(z.object({ id })).query(({ ctx, input }) => readFanOuts(ctx.app, input.id)),

  childList: viewerProcedure
    .input(z.object({ id, status: z.enum(statuses).optional(), cursor: cursor.optional() }))
    .query(({ ctx, input }) => listChildren(ctx.app, input)),

  ending: viewerProcedure.input(z.object({ id })).query(({ ctx, input }) => readEnding(ctx.app, input.id)),
});
