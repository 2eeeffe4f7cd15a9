import type { ReactNode } from "react";

/** Built once for every id, which the page reads from its address. */
export const generateStaticParams = () => [{ id: "_" }];

export default function Layout({ children }: { children: ReactNode }) {
  return children;
}
