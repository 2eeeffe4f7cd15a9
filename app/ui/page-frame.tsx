import { type ReactNode, Suspense } from "react";

/** The layout of a top-level page. Suspense lets it read the query in its address, which a prebuilt page lacks. */
export default function PageFrame({ children }: { children: ReactNode }) {
  return (
    <div className="mx-auto max-w-5xl p-4 md:px-6 md:py-8">
      <Suspense>{children}</Suspense>
    </div>
  );
}
