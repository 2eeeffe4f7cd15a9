import { z } from "zod";
import { findAttachments } from "../../attachments/attachments.ts";
import { Refusal } from "../../errors.ts";
import { pauseFlowRun } from "../../flow-runs/pause.ts";
import { hasArrived } from "../../flow-runs/request-keys.ts";
import { sendMessage, withdrawMessage } from "../../flow-runs/send-message.ts";
import { flowRunView } from "../../flow-runs/views.ts";
import { attachmentIds, id } from "../fields.ts";
import { memberProcedure, rest, router, viewerProcedure } from "../trpc.ts";

export const messagesRouter = router({
  send: memberProcedure
    .meta(
      rest(
        "POST",
        "/flow-runs/{id}/message",
        "Send the agent a message. Returns this flow run, or its follow-up if it has ended.",
      ),
    )
    .input(
      z.strictObject({
        id,
        text: z.string().default(""),
        attachments: attachmentIds,
        key: z.string().describe("In place of the Idempotency-Key header.").optional(),
      }),
    )
    .mutation(async ({ ctx: { app, actor, headers }, input: { id, ...message } }) => {
      const attachments = await findAttachments(app, message.attachments);
      if (!attachments && !message.text.trim()) throw new Refusal("invalid", "text must not be empty.");
      const key = message.key || headers.get("idempotency-key") || undefined;
      return flowRunView(app, await sendMessage(app, id, { ...message, key, attachments }, actor));
    }),

  arrived: viewerProcedure
    .input(z.object({ id, key: z.string().min(1).max(200) }))
    .query(({ ctx: { app, actor }, input }) => hasArrived(app, input.id, input.key, actor)),

  withdraw: memberProcedure
    .meta(rest("POST", "/flow-runs/{id}/withdraw", "Withdraw a message that has not been delivered."))
    .input(z.strictObject({ id, message_id: id }))
    .mutation(async ({ ctx: { app, actor }, input }) =>
      flowRunView(app, await withdrawMessage(app, input.id, input.message_id, actor)),
    ),

  pause: memberProcedure
    .meta(rest("POST", "/flow-runs/{id}/pause", "Pause the agent, and keep its files and conversation."))
    .input(z.strictObject({ id }))
    .mutation(async ({ ctx: { app, actor }, input }) =>
      flowRunView(app, await pauseFlowRun(app, input.id, actor)),
    ),
});
