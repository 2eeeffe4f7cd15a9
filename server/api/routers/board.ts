import { z } from "zod";
import { readAlike } from "../../flow-runs/alike.ts";
import { countOpenLanes, readBacklog, readLane } from "../../flow-runs/list-flow-runs.ts";
import { lanes } from "../../store/flow-run.ts";
import { filterFields, id, limit } from "../fields.ts";
import { type Context, router, viewerProcedure } from "../trpc.ts";

const filter = z.object({ ...filterFields, mine: z.boolean().optional() });

function forUser<Input extends { mine?: boolean }>({ user }: Context, input: Input) {
  return { ...input, mine: input.mine ? user.id : undefined };
}

export const boardRouter = router({
  lane: viewerProcedure
    .input(
      filter.extend({
        lane: z.enum(lanes),
        limit: limit(30, 200),
        cursor: z.object({ since: z.iso.datetime(), id, rank: z.number().optional() }).nullish(),
      }),
    )
    .query(({ ctx, input: { cursor, ...input } }) => {
      const request = { ...forUser(ctx, input), after: cursor ?? undefined };
      const read = input.lane === "backlog" ? readBacklog : readLane;
      return ctx.app.watchers.share(request, () => read(ctx.app, request));
    }),

  counts: viewerProcedure.input(filter).query(({ ctx, input }) => {
    const request = forUser(ctx, input);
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
        forUser(ctx, input.filter),
        ctx.user.id,
      );
      const free = items.filter(({ claimed_by }) => !claimed_by);
      const same_flow = free.filter((card) => card.same_flow).length;
      return { same_flow, other_flows: free.length - same_flow, items: input.list ? items : [] };
    }),

  changes: viewerProcedure.subscription(({ ctx }) => ctx.app.watchers.watch(ctx.signal)),
});
