import { z } from "zod";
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

  changes: viewerProcedure.subscription(({ ctx }) => ctx.app.watchers.watch(ctx.signal)),
});
