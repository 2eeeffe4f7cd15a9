import { z } from "zod";
import { isLoopback, parseHost } from "./hosts.ts";

const host = z
  .string()
  .trim()
  .toLowerCase()
  .check(({ value, issues }) => {
    const parsed = parseHost(value);
    const message = !parsed
      ? "must be a host such as docs.example.com, *.example.com or 127.0.0.1:5432, with no scheme or path"
      : isLoopback(parsed.name) && !parsed.port && "must name a port, such as 127.0.0.1:5432";
    if (message) issues.push({ code: "custom", input: value, message });
  });

const path = z
  .string()
  .trim()
  .max(4096)
  .regex(/^(~$|~?\/\P{Cc}*$)/u, "must be a full path that starts with / or ~/");

/** Whoever has one of these can act on a wait. */
export const serverVariables = ["DATABASE_URL", "NEEDS_YOU_TOKEN", "BETTER_AUTH_SECRET"];

const variable = z
  .string()
  .trim()
  .regex(/^[A-Za-z_]\w{0,199}$/, "must be the name of a variable, without its value")
  .refine((name) => !serverVariables.includes(name), "is the server's own, so it is never passed on");

const list = (item: z.ZodType<string, string>, description: string) =>
  z.array(item).max(200).default([]).describe(description);

/** What steps may reach beyond the sandbox's defaults: a key of config.yaml, and a field of a project. */
export const accessSchema = z.strictObject({
  hosts: list(host, "Hosts that steps may connect to, and loopback ports of the server's machine."),
  read: list(path, "Files and folders that steps may read."),
  write: list(path, "Files and folders that steps may read and change."),
  env: list(variable, "Variables that are passed on although they look like credentials."),
});

export type Access = z.infer<typeof accessSchema>;

/** Such as "hosts docs.example.com; read ~/datasets". Empty if it grants nothing. */
export function describeAccess(access: Access | null): string {
  const lists = Object.entries(access ?? {}).filter(([, values]) => values.length > 0);
  return lists.map(([key, values]) => `${key} ${values.join(", ")}`).join("; ");
}
