import { z } from "zod";
import { createInvite, listInvites, withdrawInvite } from "../../auth/invites.ts";
import { changeRole, getMember, listMembers, removeMember } from "../../auth/members.ts";
import { resetSignIn } from "../../auth/passwords.ts";
import { roleSchema } from "../../auth/roles.ts";
import { unlinkMember } from "../../channels/chat/setup.ts";
import { releaseClaims } from "../../flow-runs/release-claims.ts";
import { linkBase } from "../link-base.ts";
import { adminProcedure, rest, router, viewerProcedure } from "../trpc.ts";

const member = z.strictObject({ id: z.string().max(100) });

export const teamRouter = router({
  list: viewerProcedure
    .meta(rest("GET", "/members", "List the members."))
    .query(async ({ ctx }) => ({ items: await listMembers(ctx.app) })),

  changeRole: adminProcedure
    .meta(rest("PATCH", "/members/{id}", "Change a member's role."))
    .input(member.extend({ role: roleSchema }))
    .mutation(async ({ ctx: { app, user, actor }, input }) => {
      const changed = await changeRole(app, user, input.id, input.role);
      if (changed.role === "viewer") await releaseClaims(app, changed.id, actor);
      return changed;
    }),

  remove: adminProcedure
    .meta(rest("DELETE", "/members/{id}", "Remove a member."))
    .input(member)
    .mutation(async ({ ctx: { app, user, actor }, input }) => {
      const leaving = await getMember(app, input.id);
      await removeMember(app, user, input.id);
      await releaseClaims(app, leaving.id, actor);
      await unlinkMember(app, user, leaving);
    }),

  resetSignIn: adminProcedure
    .meta(rest("POST", "/members/{id}/reset-sign-in", "Reset a member's sign-in."))
    .input(member)
    .mutation(({ ctx, input }) => resetSignIn(ctx.app, ctx.user, input.id, linkBase(ctx))),

  invites: adminProcedure
    .meta(rest("GET", "/invites", "List the open invitations."))
    .query(async ({ ctx }) => ({ items: await listInvites(ctx.app) })),

  invite: adminProcedure
    .meta(rest("POST", "/invites", "Create an invitation link."))
    .input(z.strictObject({ role: roleSchema }))
    .mutation(({ ctx, input }) => createInvite(ctx.app, ctx.user, input.role, linkBase(ctx))),

  withdrawInvite: adminProcedure
    .meta(rest("DELETE", "/invites/{id}", "Withdraw an invitation."))
    .input(z.strictObject({ id: z.int32() }))
    .mutation(({ ctx, input }) => withdrawInvite(ctx.app, ctx.user, input.id)),
});
