"use client";

import { type ReactNode, Suspense } from "react";
import { useInBrowser } from "../client/address";

/**
 * The layout of a top-level page. The page is drawn in the browser alone: a prebuilt one lacks the query in its
 * address, and no longer matches if the header's data arrives before the page's code.
 */
export default function PageFrame({ children }: { children: ReactNode }) {
  const inBrowser = useInBrowser();
  return (
    <div className="mx-auto max-w-5xl p-4 md:px-6 md:py-8">
      <Suspense>{inBrowser && children}</Suspense>
    </div>
  );
}
