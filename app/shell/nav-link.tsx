import Link from "next/link";
import type { ReactNode } from "react";

/** On a phone, a row of links scrolls sideways. */
function reveal(link: HTMLElement | null): void {
  const row = link?.parentElement;
  if (row && row.scrollWidth > row.clientWidth) link.scrollIntoView({ inline: "center", block: "nearest" });
}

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
      ref={current ? reveal : undefined}
      href={href}
      prefetch={false}
      aria-current={current ? "page" : undefined}
      className="flex min-h-7 shrink-0 items-center gap-1.5 whitespace-nowrap rounded-md px-2.5 font-medium text-muted -outline-offset-2 hover:text-ink aria-[current]:text-ink md:aria-[current]:bg-ink/6 touch:min-h-11 touch:min-w-11"
    >
      {children}
    </Link>
  );
}
