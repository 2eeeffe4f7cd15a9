import { z } from "zod";
import { findProject } from "../../projects/projects.ts";
import { listRules, removeRule } from "../../projects/rules.ts";
import { id } from "../fields.ts";
import { adminProcedure, rest, router, viewerProcedure } from "../trpc.ts";

export const rulesRouter = router({
  list: viewerProcedure
    .meta(rest("GET", "/projects/{id}/rules", 'List a project\'s "Allow always" rules.'))
    .input(z.object({ id }))
    .query(async ({ ctx: { app }, input }) => ({
      items: await listRules(app, await findProject(app, input.id)),
    })),

  remove: adminProcedure
    .meta(rest("DELETE", "/projects/{id}/rules/{rule_id}", "Remove a rule."))
    .input(z.strictObject({ id, rule_id: id }))
    .mutation(async ({ ctx: { app, user }, input }) =>
      removeRule(app, user, await findProject(app, input.id), input.rule_id),
    ),
});
