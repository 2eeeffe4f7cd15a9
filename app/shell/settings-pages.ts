import {
  Bell,
  Bot,
  CircleUser,
  Folder,
  HardDrive,
  KeyRound,
  type LucideIcon,
  MessageSquare,
  ScrollText,
  Send,
  Server,
  Users,
  Webhook,
} from "lucide-react";
import { mainPages } from "./main-pages";

/** `admin` hides a page's link from everyone else. The palette also finds a page by its `about`. */
type SettingsPage = { href: string; label: string; icon: LucideIcon; about?: string; admin?: boolean };

const groups: Record<string, SettingsPage[]> = {
  You: [
    { href: "/settings/account", label: "Account", about: "Password, QR code for a phone", icon: CircleUser },
    { href: "/settings/notifications", label: "Notifications", about: "Push to this device", icon: Bell },
    { href: "/settings/tokens", label: "API tokens", about: "For the command line and MCP", icon: KeyRound },
  ],
  Work: [
    {
      href: "/settings/projects",
      label: "Projects",
      about: "Folders, budgets, forges for GitHub",
      icon: Folder,
    },
    ...mainPages,
  ],
  Connections: [
    { href: "/settings/agents", label: "Agents", about: "Connect an agent, sandbox", icon: Bot, admin: true },
    {
      href: "/settings/chat",
      label: "Chat",
      about: "Slack, Telegram, GroupMe",
      icon: MessageSquare,
      admin: true,
    },
    { href: "/settings/webhooks", label: "Webhooks", icon: Webhook, admin: true },
    { href: "/settings/deliveries", label: "Deliveries", icon: Send, admin: true },
  ],
  Server: [
    { href: "/settings/team", label: "Team", about: "Invite members, roles", icon: Users },
    { href: "/settings/workers", label: "Workers", icon: Server },
    {
      href: "/settings/disk",
      label: "Disk",
      about: "Space by project, clean up",
      icon: HardDrive,
      admin: true,
    },
    { href: "/settings/audit", label: "Audit log", icon: ScrollText, admin: true },
  ],
};

/** The settings pages that a member is offered, in order. */
export function settingsGroups(isAdmin: boolean) {
  return Object.entries(groups)
    .map(([name, pages]) => ({ name, pages: pages.filter(({ admin }) => isAdmin || !admin) }))
    .filter(({ pages }) => pages.length > 0);
}
