import { z } from "zod";
import { findProject } from "../../projects/projects.ts";
import { listSecrets, removeSecret, secretFields, setSecret } from "../../secrets/project-secrets.ts";
import { id } from "../fields.ts";
import { adminProcedure, rest, router } from "../trpc.ts";

export const secretsRouter = router({
  list: adminProcedure
    .meta(rest("GET", "/projects/{id}/secrets", "List the names of a project's secrets."))
    .input(z.object({ id }))
    .query(async ({ ctx: { app }, input }) => ({
      items: await listSecrets(app, await findProject(app, input.id)),
    })),

  set: adminProcedure
    .meta(rest("PUT", "/projects/{id}/secrets/{name}", "Set a secret, which steps get as a variable."))
    .input(secretFields.extend({ id }))
    .mutation(async ({ ctx: { app, user }, input }) =>
      setSecret(app, user, await findProject(app, input.id), input),
    ),

  remove: adminProcedure
    .meta(rest("DELETE", "/projects/{id}/secrets/{name}", "Remove a secret."))
    .input(z.strictObject({ id, name: secretFields.shape.name }))
    .mutation(async ({ ctx: { app, user }, input }) =>
      removeSecret(app, user, await findProject(app, input.id), input.name),
    ),
});
