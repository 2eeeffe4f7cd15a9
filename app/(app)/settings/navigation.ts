import {
  Bell,
  Bot,
  CalendarClock,
  ChartColumn,
  CircleUser,
  Folder,
  KeyRound,
  type LucideIcon,
  MessageSquare,
  ScrollText,
  Send,
  Server,
  Users,
  Webhook,
  Workflow,
} from "lucide-react";

/** `admin` hides a page's link from everyone else. */
type SettingsPage = { href: string; label: string; icon: LucideIcon; admin?: boolean };

const groups: Record<string, SettingsPage[]> = {
  You: [
    { href: "/settings/account", label: "Account", icon: CircleUser },
    { href: "/settings/notifications", label: "Notifications", icon: Bell },
    { href: "/settings/tokens", label: "API tokens", icon: KeyRound },
  ],
  Work: [
    { href: "/settings/projects", label: "Projects", icon: Folder },
    { href: "/settings/flows", label: "Flows", icon: Workflow },
    { href: "/settings/schedules", label: "Schedules", icon: CalendarClock },
    { href: "/settings/usage", label: "Usage", icon: ChartColumn },
  ],
  Connections: [
    { href: "/settings/agents", label: "Agents", icon: Bot, admin: true },
    { href: "/settings/chat", label: "Chat", icon: MessageSquare, admin: true },
    { href: "/settings/webhooks", label: "Webhooks", icon: Webhook, admin: true },
    { href: "/settings/deliveries", label: "Deliveries", icon: Send, admin: true },
  ],
  Server: [
    { href: "/settings/team", label: "Team", icon: Users },
    { href: "/settings/workers", label: "Workers", icon: Server },
    { href: "/settings/audit", label: "Audit log", icon: ScrollText, admin: true },
  ],
};

/** The settings pages that a member is offered, in order. */
export function settingsGroups(isAdmin: boolean) {
  return Object.entries(groups)
    .map(([name, pages]) => ({ name, pages: pages.filter(({ admin }) => isAdmin || !admin) }))
    .filter(({ pages }) => pages.length > 0);
}
