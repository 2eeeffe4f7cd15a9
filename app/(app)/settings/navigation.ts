/** The settings pages, in order. `admin` hides a page's link from everyone else. */
export const settingsPages: { href: string; label: string; admin?: boolean }[] = [
  { href: "/settings/account", label: "Account" },

  { href: "/settings/flows", label: "Flows" },

  { href: "/settings/team", label: "Team" },
  { href: "/settings/tokens", label: "API tokens" },
  { href: "/settings/workers", label: "Workers" },
  { href: "/settings/audit", label: "Audit log", admin: true },
];
