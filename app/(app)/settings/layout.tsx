"use client";

import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { useMe } from "@/app/client/me";
import { NavLink } from "@/app/shell/nav-link";
import { settingsPages } from "./navigation";

export default function SettingsLayout({ children }: { children: ReactNode }) {
  const path = usePathname();
  const { isAdmin } = useMe();
  return (
    <div className="mx-auto flex max-w-6xl flex-col md:flex-row md:items-start md:gap-10 md:px-6 md:py-8">
      <nav
        aria-label="Settings"
        className="flex shrink-0 overflow-x-auto max-md:border-b max-md:px-2 md:sticky md:top-8 md:w-44 md:flex-col md:gap-0.5"
      >
        {settingsPages
          .filter(({ admin }) => isAdmin || !admin)
          .map(({ href, label }) => (
            <NavLink key={href} href={href} current={`${path}/`.startsWith(`${href}/`)}>
              {label}
            </NavLink>
          ))}
      </nav>
      <div className="min-w-0 flex-1 max-md:p-4">{children}</div>
    </div>
  );
}
