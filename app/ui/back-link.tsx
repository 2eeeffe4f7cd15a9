import { ChevronLeft } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "./link";

export function BackLink({ href, children }: { href: string; children: ReactNode }) {
  return (
    <Link
      href={href}
      className="-ml-1 mb-1 flex min-h-6 w-fit items-center gap-0.5 text-xs text-muted hover:text-ink touch:-mt-3 touch:mb-0 touch:min-h-11 touch:min-w-11"
    >
      <ChevronLeft className="size-3.5 shrink-0" />
      {children}
    </Link>
  );
}
