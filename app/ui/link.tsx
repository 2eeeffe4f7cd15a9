"use client";

import { useRouter } from "next/navigation";
import type { ComponentProps } from "react";

/**
 * A link to another page of the app, followed without a reload. `next/link` would add 3 KB to the board's
 * first load, nearly all for prefetching, which these static pages do not need.
 */
export function Link({ href, onClick, ...rest }: ComponentProps<"a"> & { href: string }) {
  const router = useRouter();
  return (
    <a
      href={href}
      {...rest}
      onClick={(event) => {
        onClick?.(event);
        const opensElsewhere =
          event.metaKey || event.ctrlKey || event.shiftKey || event.altKey || rest.target;
        if (event.defaultPrevented || opensElsewhere) return;
        event.preventDefault();
        router.push(href);
      }}
    />
  );
}
