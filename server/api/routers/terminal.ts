import { z } from "zod";
import { createTerminalToken, revokeToken } from "../../auth/tokens.ts";
import { Refusal } from "../../errors.ts";
import { flowRunView } from "../../flow-runs/views.ts";
import { ask } from "../../terminal/ask.ts";
import { limitCalls } from "../../terminal/limit-calls.ts";
import { listen } from "../../terminal/messages.ts";
import { askSchema, endSchema, listenSchema, reportSchema, withdrawSchema } from "../../terminal/protocol.ts";
import { report } from "../../terminal/report.ts";
import { endSession, withdraw } from "../../terminal/sessions.ts";
import { id, label } from "../fields.ts";
import { memberProcedure, rest, router, viewerProcedure } from "../trpc.ts";

/** The routes below `/terminal` are the only ones that a `terminal` token reaches. */
const hookProcedure = memberProcedure.use(({ ctx, next }) => {
  limitCalls(ctx);
  return next();
});

const sharing = (type: "shared" | "unshared", name: string, summary: string) =>
  memberProcedure
    .meta(rest("POST", `/flow-runs/{id}/${name}`, summary))
    .input(z.strictObject({ id }))
    .mutation(async ({ ctx: { app, actor }, input }) =>
      flowRunView(app, (await app.flowRuns.dispatch(input.id, { type }, actor)).flowRun),
    );

export const terminalRouter = router({
  share: sharing("shared", "share", "Let the team see and answer your terminal session."),
  unshare: sharing("unshared", "unshare", "Make your terminal session private again."),

  createToken: hookProcedure
    .meta(
      rest("POST", "/terminal/tokens", "Create a token for a terminal's hooks. A terminal token gets null."),
    )
    .input(z.strictObject({ name: label }))
    .mutation(async ({ ctx: { app, user, token }, input }) => ({
      ...(token?.role === "terminal"
        ? { id: token.id, token: null }
        : await createTerminalToken(app, user, input.name, token)),
      member: user.name,
    })),

  revokeToken: viewerProcedure
    .meta(rest("DELETE", "/terminal/token", "Revoke the terminal token that makes this call."))
    .input(z.strictObject({}))
    .mutation(({ ctx: { app, user, token } }) => {
      if (token?.role !== "terminal")
        throw new Refusal("forbidden", "Only a terminal token can revoke itself. Revoke others in Settings.");
      return revokeToken(app, user, token.id);
    }),

  report: hookProcedure
    .meta(
      rest("POST", "/terminal/report", "Report that a terminal session works, is idle, or is still there."),
    )
    .input(reportSchema)
    .mutation(async ({ ctx, input }) => ({ flow_run_id: await report(ctx, input) })),

  ask: hookProcedure
    .meta(rest("POST", "/terminal/ask", "Raise a card for a terminal session, and wait for its answer."))
    .input(askSchema)
    .mutation(({ ctx, input }) => ask(ctx, input)),

  withdraw: hookProcedure
    .meta(rest("POST", "/terminal/withdraw", "Withdraw a request that was answered in the terminal."))
    .input(withdrawSchema)
    .mutation(({ ctx, input }) => withdraw(ctx, input.session, input.request_id)),

  listen: hookProcedure
    .meta(rest("POST", "/terminal/listen", "Wait for messages to a terminal session."))
    .input(listenSchema)
    .mutation(({ ctx, input }) => listen(ctx, input)),

  end: hookProcedure
    .meta(rest("POST", "/terminal/end", "End a terminal session."))
    .input(endSchema)
    .mutation(({ ctx, input }) => endSession(ctx, input.session)),
});
