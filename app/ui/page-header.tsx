"use client";

import type { ReactNode } from "react";
import { usePageTitle } from "../shell/page-title";

type Props = { title: string; description?: ReactNode; children?: ReactNode };

/** The page's `h1`, which also names the browser's tab. Children are its buttons. */
export function PageHeader({ title, description, children }: Props) {
  usePageTitle(title);
  return (
    <div className="mb-5 flex flex-wrap items-center justify-between gap-x-3 gap-y-1">
      <h1 className="min-w-0 text-lg/7 font-semibold tracking-tight wrap-anywhere">{title}</h1>
      {description && <div className="order-last w-full text-muted">{description}</div>}
      {/* On a phone, four buttons fit in one row only without their icons. */}
      {children && (
        <div className="flex flex-wrap items-center gap-2 max-sm:[&:has(>:nth-child(4))_svg]:hidden">
          {children}
        </div>
      )}
    </div>
  );
}
