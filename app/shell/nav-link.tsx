import Link from "next/link";
import type { ReactNode } from "react";

export function NavLink({
  href,
  current,
  children,
}: {
  href: string;
  current: boolean;
  children: ReactNode;
}) {
  return (
    <Link
      href={href}
      prefetch={false}
      aria-current={current ? "page" : undefined}
      className="flex min-h-7 shrink-0 items-center gap-1.5 whitespace-nowrap rounded-md px-2.5 font-medium text-muted -outline-offset-2 hover:text-ink aria-[current]:text-ink md:aria-[current]:bg-ink/6 touch:min-h-11 touch:min-w-11"
    >
      {children}
    </Link>
  );
}
