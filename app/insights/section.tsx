import type { ReactNode } from "react";
import type { Outputs } from "../client/api";

export type InsightsData = Outputs["insights"]["get"];

type Props = { title: string; about: string; action?: ReactNode; children: ReactNode };

export function Section({ title, about, action, children }: Props) {
  return (
    <section aria-label={title} className="flex flex-col gap-2">
      <div className="flex flex-wrap items-end justify-between gap-2">
        <div className="min-w-0 flex-1 basis-64">
          <h2 className="font-semibold">{title}</h2>
          <p className="text-xs text-muted">{about}</p>
        </div>
        {action}
      </div>
      {children}
    </section>
  );
}
