import clsx from "clsx";
import type { ReactNode } from "react";
import { Link } from "../ui/link";

type Props = { href: string; current: boolean; wide?: boolean; onClick?(): void; children: ReactNode };

export function NavLink({ href, current, wide, onClick, children }: Props) {
  return (
    <Link
      href={href}
      onClick={onClick}
      aria-current={current ? "page" : undefined}
      className={clsx(
        "flex min-h-7 shrink-0 items-center gap-1.5 whitespace-nowrap rounded-md px-2.5 font-medium text-muted -outline-offset-2 hover:text-ink aria-[current]:text-ink md:aria-[current]:bg-ink/6 touch:min-h-11 touch:min-w-11",
        wide && "max-md:hidden",
      )}
    >
      {children}
    </Link>
  );
}
