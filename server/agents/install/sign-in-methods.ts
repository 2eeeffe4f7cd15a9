import { z } from "zod";

/** What people are shown of one of an agent's `authMethods`. */
export const signInMethod = z.object({
  id: z.string().max(200),
  name: z.string().max(200),
  /** It takes a key from these variables. */
  variables: z.array(z.string().max(200)).max(20),
});

export type SignInMethod = z.infer<typeof signInMethod>;

const words = z.array(z.string()).default([]);
const variables = z.record(z.string(), z.string()).default({});

const authMethod = signInMethod
  .pick({ id: true, name: true })
  .extend({
    type: z.string().optional(),
    args: words,
    env: variables,
    vars: z
      .array(z.object({ name: z.string().max(200) }))
      .max(20)
      .default([]),
    _meta: z
      .object({ "terminal-auth": z.object({ command: z.string(), args: words, env: variables }).optional() })
      .nullish()
      .catch(undefined),
  })
  .transform(({ vars, _meta, ...method }) => ({
    ...method,
    variables: vars.map(({ name }) => name),
    /** The older form of a terminal sign-in names a whole command, where ACP's adds `args` to the agent's. */
    ownCommand: _meta?.["terminal-auth"],
  }));

export type AuthMethod = z.infer<typeof authMethod>;

/** A method that cannot be read is left out. */
export const authMethods = z
  .array(z.unknown())
  .catch([])
  .transform((all) => all.slice(0, 20).flatMap((each) => authMethod.safeParse(each).data ?? []));
