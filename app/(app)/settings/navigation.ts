/** The settings pages, in order. `admin` hides a page's link from everyone else. */
export const settingsPages: { href: string; label: string; admin?: boolean }[] = [
  { href: "/settings/account", label: "Account" },
  { href: "/settings/notifications", label: "Notifications" },

  { href: "/settings/projects", label: "Projects" },
  { href: "/settings/flows", label: "Flows" },
  { href: "/settings/agents", label: "Agents", admin: true },
  { href: "/settings/usage", label: "Usage" },

  { href: "/settings/schedules", label: "Schedules" },
  { href: "/settings/chat", label: "Chat", admin: true },
  { href: "/settings/webhooks", label: "Webhooks", admin: true },
  { href: "/settings/deliveries", label: "Deliveries", admin: true },

  { href: "/settings/team", label: "Team" },
  { href: "/settings/tokens", label: "API tokens" },
  { href: "/settings/workers", label: "Workers" },
  { href: "/settings/audit", label: "Audit log", admin: true },
];
