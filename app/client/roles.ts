import type { Role, TokenRole } from "@/server/auth/roles.ts";
import type { Option } from "../ui/field";
import { capitalize } from "../ui/format";

export type { Role, TokenRole };

export const roleSummaries: Record<TokenRole, string> = {
  viewer: "Viewers can read everything on the board.",
  member: "Members can start flows and act on cards.",
  admin: "Admins can also change flows, settings and the team.",
  agent: "Works only for MCP: an outside agent can ask to start a flow, and cannot act on a card.",
  terminal: "For needs-you connect: it can raise cards for your terminal sessions and read their answers.",
};

/** "an admin", "a viewer" */
export const withArticle = (role: Role) => `${role === "admin" ? "an" : "a"} ${role}`;

export const memberRoles: Role[] = ["viewer", "member", "admin"];

export const roleOptions = (roles: TokenRole[]) => roles.map((role): Option => [role, capitalize(role)]);
