import { z } from "zod";
import { findAttachments } from "../../attachments/attachments.ts";
import { getMember } from "../../auth/members.ts";
import { hasRole } from "../../auth/roles.ts";
import { actionSchemas } from "../../engine/action-schemas.ts";
import { type ActionName, type ActionValues, actionNames, actions } from "../../engine/actions.ts";
import type { ActionInput } from "../../engine/events.ts";
import { Refusal } from "../../errors.ts";
import { type ActionRequest, act, tryNow } from "../../flow-runs/act.ts";
import { pastAnswers } from "../../flow-runs/past-answers.ts";
import { recordedKey } from "../../flow-runs/request-keys.ts";
import { readRounds } from "../../flow-runs/rounds.ts";
import { flowRunView } from "../../flow-runs/views.ts";
import { attachmentIds, id } from "../fields.ts";
import { type Context, memberProcedure, rest, router, viewerProcedure } from "../trpc.ts";

async function perform({ app, actor }: Context, flowRunId: number, request: ActionRequest) {
  const keyed = "key" in request ? { ...request, key: recordedKey(actor, request.key) } : request;
  return flowRunView(app, await act(app, flowRunId, keyed, actor));
}

const key = z
  .string()
  .max(200)
  .describe("Lets the pages ask whether it arrived, if no reply comes.")
  .optional();
const unlessClaimed = z.boolean().describe("Refuse if someone else has claimed the card.").optional();

const route = (name: string, summary?: string) =>
  rest("POST", `/flow-runs/{id}/${name.replace("_", "-")}`, summary);

type RequestBody<Name extends ActionName> = ActionValues<Name> & {
  id: number;
  wait_id?: number;
  attachments?: string[];
};

/** One procedure for each action, from its definition. One that needs no wait may leave `wait_id` out. */
function actionProcedure<Name extends ActionName>(name: Name) {
  const shape = {
    id,
    wait_id: name === "stop" ? id.optional() : id,
    ...actionSchemas[name].shape,
    ...(name === "answer" && { unless_claimed: unlessClaimed }),
    key,
    ...(actions[name].takesFiles && { attachments: attachmentIds }),
  };
  return memberProcedure
    .meta(route(name, actions[name].summary))
    .input(z.strictObject(shape) as unknown as z.ZodType<RequestBody<Name>, RequestBody<Name>>)
    .mutation(async ({ ctx, input }) => {
      const { id, ...fields } = input as { id: number; attachments?: string[] };
      const attachments = await findAttachments(ctx.app, fields.attachments);
      return perform(ctx, id, { type: name, ...fields, attachments } as ActionInput);
    });
}

const actionProcedures = Object.fromEntries(actionNames.map((name) => [name, actionProcedure(name)])) as {
  [Name in ActionName]: ReturnType<typeof actionProcedure<Name>>;
};

export const waitsRouter = router({
  ...actionProcedures,

  take: memberProcedure
    .meta(route("take", "Apply the proposal that has this `run_id`."))
    .input(z.strictObject({ id, run_id: id, key }))
    .mutation(({ ctx, input: { id, ...input } }) => perform(ctx, id, { type: "take", ...input })),

  tryNow: memberProcedure
    .meta(route("try_now", "Stop waiting for a rate limit, the forge or a merge, and try again now."))
    .input(z.strictObject({ id }))
    .mutation(async ({ ctx: { app, actor }, input }) => flowRunView(app, await tryNow(app, input.id, actor))),

  claim: memberProcedure
    .meta(
      route(
        "claim",
        "Claim a card, or assign it to `member_id`. `take_over` is needed if someone else has it.",
      ),
    )
    .input(
      z.strictObject({
        id,
        wait_id: id,
        member_id: z.string().optional(),
        take_over: z.boolean().optional(),
      }),
    )
    .mutation(async ({ ctx, input: { id, member_id, ...input } }) => {
      const member = member_id === undefined ? ctx.user : await getMember(ctx.app, member_id);
      if (!hasRole(member.role, "member"))
        throw new Refusal("invalid", `${member.name} is a viewer, and cannot act on a card.`);
      return perform(ctx, id, { type: "claim", ...input, owner: { id: member.id, name: member.name } });
    }),

  release: memberProcedure
    .meta(route("release", "Release a claimed card. `take_over` is needed if someone else has it."))
    .input(z.strictObject({ id, wait_id: id, take_over: z.boolean().optional() }))
    .mutation(({ ctx, input: { id, ...input } }) =>
      perform(ctx, id, { type: "claim", ...input, owner: null }),
    ),

  rounds: viewerProcedure
    .input(z.object({ id, step: z.string() }))
    .query(({ ctx, input }) => readRounds(ctx.app, input.id, input.step)),

  /** `wait_id` is there so that a page's cache keeps each wait's answers apart. */
  pastAnswers: viewerProcedure.input(z.object({ id, wait_id: id })).query(async ({ ctx: { app }, input }) => {
    const head = await app.flowRuns.head(input.id);
    const { wait } = head.state;
    return wait?.id === input.wait_id ? pastAnswers(app.db.prisma, head, wait.question) : [];
  }),
});
