"use client";

import clsx from "clsx";
import { ChevronDown, Menu } from "lucide-react";
import { usePathname } from "next/navigation";
import { type ReactNode, useState } from "react";
import { useMe } from "@/app/client/me";
import { NavLink } from "@/app/shell/nav-link";
import { settingsGroups } from "@/app/shell/settings-pages";

export default function SettingsLayout({ children }: { children: ReactNode }) {
  return (
    <div className="mx-auto flex max-w-6xl flex-col md:flex-row md:items-start md:gap-10 md:px-6 md:py-8">
      <SettingsMenu />
      <div className="min-w-0 flex-1 max-md:p-4">{children}</div>
    </div>
  );
}

/** A column beside the page, and on a phone one row that unfolds. */
function SettingsMenu() {
  const path = usePathname();
  const { isAdmin } = useMe();
  const [open, setOpen] = useState(false);
  return (
    <nav aria-label="Settings" className="shrink-0 max-md:border-b md:sticky md:top-8 md:w-44">
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="flex min-h-11 w-full items-center gap-2 px-4 font-medium text-muted -outline-offset-2 md:hidden"
      >
        <Menu className="size-4" />
        All settings
        <ChevronDown className={clsx("ml-auto size-4", open && "rotate-180")} />
      </button>
      <div className={clsx("grid gap-4 max-md:grid-cols-2 max-md:p-2", !open && "max-md:hidden")}>
        {settingsGroups(isAdmin).map(({ name, pages }) => (
          <ul key={name} aria-label={name} className="flex flex-col gap-px">
            <li aria-hidden className="px-2.5 pb-1 text-xs text-muted">
              {name}
            </li>
            {pages.map(({ href, label, icon: Icon }) => (
              <li key={href}>
                <NavLink
                  onClick={() => setOpen(false)}
                  href={href}
                  current={`${path}/`.startsWith(`${href}/`)}
                >
                  <Icon className="mr-0.5 size-3.5" />
                  {label}
                </NavLink>
              </li>
            ))}
          </ul>
        ))}
      </div>
    </nav>
  );
}
