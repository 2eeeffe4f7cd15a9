import { z } from "zod";
import { readAlike } from "../../flow-runs/alike.ts";
import { readColumn } from "../../flow-runs/board/read-column.ts";
import { countOpenLanes } from "../../flow-runs/list-flow-runs.ts";
import { lanes } from "../../store/flow-run.ts";
import { hasOpenSession } from "../../terminal/sessions.ts";
import { filterFields, id, limit } from "../fields.ts";
import { type Context, router, viewerProcedure } from "../trpc.ts";

const filter = z.object({ ...filterFields, mine: z.boolean().optional() });

/** Only identical queries share a read, so the viewer is in the query only where that could change the answer. */
async function forUser<Input extends z.infer<typeof filter>>({ app, user }: Context, input: Input) {
  const seesMore = input.search || input.flow || (await hasOpenSession(app, user.id));
  return { ...input, mine: input.mine ? user.id : undefined, viewer: seesMore ? user.id : undefined };
}

export const boardRouter = router({
  lane: viewerProcedure
    .input(
      filter.extend({
        lane: z.enum(lanes),
        limit: limit(30, 200),
        cursor: z
          .object({
            since: z.iso.datetime(),
            id,
            rank: z.number().optional(),
            holding: z.boolean().optional(),
          })
          .nullish(),
      }),
    )
    .query(async ({ ctx, input: { cursor, ...input } }) => {
      const request = { ...(await forUser(ctx, input)), after: cursor ?? undefined };
      return ctx.app.watchers.share(request, () => readColumn(ctx.app, request));
    }),

  counts: viewerProcedure.input(filter).query(async ({ ctx, input }) => {
    const request = await forUser(ctx, input);
    return ctx.app.watchers.share(request, () => countOpenLanes(ctx.app, request));
  }),

  /** Counts those that nobody else has claimed. With `list`, it also names them all. */
  alike: viewerProcedure
    .input(z.object({ filter, id, wait_id: id, list: z.boolean() }))
    .query(async ({ ctx, input }) => {
      const items = await readAlike(
        ctx.app,
        input.id,
        input.wait_id,
        await forUser(ctx, input.filter),
        ctx.user.id,
      );
      const free = items.filter(({ claimed_by }) => !claimed_by);
      const same_flow = free.filter((card) => card.same_flow).length;
      return { same_flow, other_flows: free.length - same_flow, items: input.list ? items : [] };
    }),

  changes: viewerProcedure.subscription(({ ctx }) => ctx.app.watchers.watch(ctx.signal, ctx.user.id)),
});
