import { z } from "zod";
import { pauseFlowRun } from "../../flow-runs/pause.ts";
import { sendMessage, withdrawMessage } from "../../flow-runs/send-message.ts";
import { flowRunView } from "../../flow-runs/views.ts";
import { id } from "../fields.ts";
import { memberProcedure, rest, router } from "../trpc.ts";

export const messagesRouter = router({
  send: memberProcedure
    .meta(
      rest(
        "POST",
        "/flow-runs/{id}/message",
        "Send the agent a message. Returns the flow run that gets it: this one, or if it has ended, its follow-up. An Idempotency-Key header is honoured.",
      ),
    )
    .input(
      z.strictObject({
        id,
        text: z.string().regex(/\S/, "must not be empty"),
        key: z.string().describe("In place of the Idempotency-Key header.").optional(),
      }),
    )
    .mutation(async ({ ctx: { app, actor, headers }, input: { id, ...message } }) => {
      const key = message.key || headers.get("idempotency-key") || undefined;
      return flowRunView(app, await sendMessage(app, id, { ...message, key }, actor));
    }),

  withdraw: memberProcedure
    .meta(rest("POST", "/flow-runs/{id}/withdraw", "Take back a message that has not gone to an agent yet."))
    .input(z.strictObject({ id, message_id: id }))
    .mutation(async ({ ctx: { app, actor }, input }) =>
      flowRunView(app, await withdrawMessage(app, input.id, input.message_id, actor)),
    ),

  pause: memberProcedure
    .meta(rest("POST", "/flow-runs/{id}/pause", "Stop the agent and keep everything, until `resume`."))
    .input(z.strictObject({ id }))
    .mutation(async ({ ctx: { app, actor }, input }) =>
      flowRunView(app, await pauseFlowRun(app, input.id, actor)),
    ),
});
