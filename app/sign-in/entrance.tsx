import type { ReactNode } from "react";

type Props = { title: string; description?: ReactNode; footer?: ReactNode; children: ReactNode };

/** The frame of the pages that need no sign-in. */
export function Entrance({ title, description, footer, children }: Props) {
  return (
    <main className="mx-auto flex max-w-sm flex-col gap-5 px-4 pt-[12dvh] pb-8">
      <div className="flex flex-col items-center text-center">
        {/* biome-ignore lint/performance/noImgElement: a small SVG gains nothing from next/image */}
        <img src="/icons/icon.svg" alt="" className="mb-4 size-9" />
        <h1 className="text-lg font-semibold tracking-tight">{title}</h1>
        {description && <p className="mt-1 text-balance text-muted wrap-anywhere">{description}</p>}
      </div>
      {children}
      {footer && <p className="text-balance text-center text-xs text-muted">{footer}</p>}
    </main>
  );
}
