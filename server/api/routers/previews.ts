import { z } from "zod";
import { id } from "../fields.ts";
import { memberProcedure, rest, router } from "../trpc.ts";

export const previewsRouter = router({
  open: memberProcedure
    .meta(rest("POST", "/flow-runs/{id}/preview", "Start a preview. Returns a one-time `url`."))
    .input(z.strictObject({ id }))
    .mutation(async ({ ctx: { app, user, sessionId, token, headers }, input }) => {
      const visitor = { memberId: user.id, sessionId, tokenId: token?.id };
      return { url: await app.previews.open(input.id, visitor, headers.get("host") ?? "") };
    }),

  stop: memberProcedure
    .meta(rest("POST", "/flow-runs/{id}/stop-preview", "Stop the flow run's preview, if it runs."))
    .input(z.strictObject({ id }))
    .mutation(async ({ ctx: { app }, input }) => {
      await app.previews.stop(input.id);
      return {};
    }),
});
