/** `admin` hides a page's link from everyone else. */
type SettingsPage = { href: string; label: string; admin?: boolean };

const groups: Record<string, SettingsPage[]> = {
  You: [
    { href: "/settings/account", label: "Account" },
    { href: "/settings/notifications", label: "Notifications" },
    { href: "/settings/tokens", label: "API tokens" },
  ],
  Work: [
    { href: "/settings/projects", label: "Projects" },
    { href: "/settings/flows", label: "Flows" },
    { href: "/settings/schedules", label: "Schedules" },
    { href: "/settings/usage", label: "Usage" },
  ],
  Connections: [
    { href: "/settings/agents", label: "Agents", admin: true },
    { href: "/settings/chat", label: "Chat", admin: true },
    { href: "/settings/webhooks", label: "Webhooks", admin: true },
    { href: "/settings/deliveries", label: "Deliveries", admin: true },
  ],
  Server: [
    { href: "/settings/team", label: "Team" },
    { href: "/settings/workers", label: "Workers" },
    { href: "/settings/audit", label: "Audit log", admin: true },
  ],
};

/** The settings pages that a member is offered, in order. */
export function settingsGroups(isAdmin: boolean) {
  return Object.entries(groups)
    .map(([name, pages]) => ({ name, pages: pages.filter(({ admin }) => isAdmin || !admin) }))
    .filter(({ pages }) => pages.length > 0);
}
