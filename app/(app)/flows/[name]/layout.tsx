import type { ReactNode } from "react";

/** Built once for every name, which the page reads from its address. */
export const generateStaticParams = () => [{ name: "_" }];

export default function Layout({ children }: { children: ReactNode }) {
  return children;
}
