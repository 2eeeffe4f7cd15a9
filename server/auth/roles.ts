import { z } from "zod";
import { Refusal } from "../errors.ts";

/** From the least to the most that a member may do. */
const roles = ["viewer", "member", "admin"] as const;
export const roleSchema = z.enum(roles);
export type Role = z.infer<typeof roleSchema>;

/** An `agent` token reaches only MCP, and a `terminal` token only the routes for hooks, each as a member at most. */
export const tokenRoleSchema = z.enum([...roles, "agent", "terminal"]);
export type TokenRole = z.infer<typeof tokenRoleSchema>;

export type Member = { id: string; name: string; role: Role };

export function hasRole(role: Role, needed: Role): boolean {
  return roles.indexOf(role) >= roles.indexOf(needed);
}

export function requireRole(member: Pick<Member, "role">, needed: Role): void {
  if (hasRole(member.role, needed)) return;
  throw new Refusal("forbidden", `This needs the ${needed} role, and you are acting as a ${member.role}.`);
}
