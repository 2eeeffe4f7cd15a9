"use client";

import type { ReactNode } from "react";
import { usePageTitle } from "../shell/page-title";

type Props = { title: string; description?: ReactNode; children?: ReactNode };

/** The page's `h1`, which also names the browser's tab. Children are its buttons. */
export function PageHeader({ title, description, children }: Props) {
  usePageTitle(title);
  return (
    <div className="mb-5 flex flex-wrap items-start justify-between gap-3">
      <div className="min-w-0 flex-1 basis-56">
        <h1 className="text-lg font-semibold tracking-tight wrap-anywhere">{title}</h1>
        {description && <div className="mt-0.5 text-muted">{description}</div>}
      </div>
      {children && <div className="flex flex-wrap items-center gap-2">{children}</div>}
    </div>
  );
}
