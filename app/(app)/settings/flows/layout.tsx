import { type ReactNode, Suspense } from "react";

/** These pages read the query in their address, which a prebuilt page does not have yet. */
export default function FlowsLayout({ children }: { children: ReactNode }) {
  return <Suspense>{children}</Suspense>;
}
