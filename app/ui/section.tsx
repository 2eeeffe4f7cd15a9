import clsx from "clsx";
import type { ReactNode } from "react";

type Props = { title: string; about?: string; action?: ReactNode; className?: string; children: ReactNode };

/** A part of a page, under an `h2`. */
export function Section({ title, about, action, className, children }: Props) {
  return (
    <section aria-label={title} className={clsx("flex min-w-0 flex-col gap-2", className)}>
      <div className="flex flex-wrap items-end justify-between gap-x-3 gap-y-2">
        <div className="min-w-0 flex-1 basis-52">
          <h2 className="font-semibold">{title}</h2>
          {about && <p className="text-xs text-muted">{about}</p>}
        </div>
        {action}
      </div>
      {children}
    </section>
  );
}
