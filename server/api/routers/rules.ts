import { z } from "zod";
import { checkRule } from "../../agents/permissions/rules-for.ts";
import { ruleKinds } from "../../engine/permission.ts";
import { allowOpenRequests } from "../../flow-runs/permission-requests.ts";
import { findProject } from "../../projects/projects.ts";
import { addRule, listRules, removeRule } from "../../projects/rules.ts";
import { id } from "../fields.ts";
import { adminProcedure, rest, router, viewerProcedure } from "../trpc.ts";

export const rulesRouter = router({
  list: viewerProcedure
    .meta(rest("GET", "/projects/{id}/rules", 'List a project\'s "Allow always" rules.'))
    .input(z.object({ id }))
    .query(async ({ ctx: { app }, input }) => ({
      items: await listRules(app, await findProject(app, input.id)),
    })),

  add: adminProcedure
    .meta(rest("POST", "/projects/{id}/rules", "Add a rule, so that such requests need no card."))
    .input(
      z.strictObject({
        id,
        kind: z.enum(ruleKinds),
        value: z.string().max(300).describe("A command's first words, a tool's name, or a host."),
      }),
    )
    .mutation(async ({ ctx: { app, user }, input: { id, ...rule } }) => {
      const added = await addRule(app, user, await findProject(app, id), checkRule(rule));
      await allowOpenRequests(app, id);
      return added;
    }),

  remove: adminProcedure
    .meta(rest("DELETE", "/projects/{id}/rules/{rule_id}", "Remove a rule."))
    .input(z.strictObject({ id, rule_id: id }))
    .mutation(async ({ ctx: { app, user }, input }) =>
      removeRule(app, user, await findProject(app, input.id), input.rule_id),
    ),
});
