import type { Role, TokenRole } from "@/server/auth/roles.ts";

export type { Role, TokenRole };

export const roleSummaries: Record<TokenRole, string> = {
  viewer: "Viewers can read everything on the board.",
  member: "Members can start flows and act on cards.",
  admin: "Admins can also change flows, settings and the team.",
  agent: "Works only for MCP: an outside agent can ask to start a flow, and cannot act on a card.",
};

export const memberRoles: Role[] = ["viewer", "member", "admin"];

export function roleLabel(role: TokenRole): string {
  return role.charAt(0).toUpperCase() + role.slice(1);
}

export function RoleOptions({ roles }: { roles: TokenRole[] }) {
  return roles.map((role) => (
    <option key={role} value={role}>
      {roleLabel(role)}
    </option>
  ));
}
