"use client";

import { useQuery } from "@tanstack/react-query";
import { WifiOff } from "lucide-react";
import { usePathname } from "next/navigation";
import { type ReactNode, useEffect, useState } from "react";
import { boardAddress } from "../client/address";
import { offline, queryClient, trpc } from "../client/api";
import { drafts, useDrafts } from "../client/draft";
import { mayLosePlace } from "../client/draft-name";
import { refresh, touchesAny, useChanges } from "../client/live";
import { useMe } from "../client/me";
import { useServiceWorker } from "../push/service-worker";
import { useAppBadge } from "../push/use-app-badge";
import { Avatar } from "../ui/avatar";
import { Badge } from "../ui/badge";
import { Link } from "../ui/link";
import { loadLater } from "../ui/load-later";
import { Commands } from "./commands";
import { headerSlot } from "./in-header";
import { mainPages } from "./main-pages";
import { NavLink } from "./nav-link";
import { useCountInTitle } from "./page-title";
import { useTeamNews } from "./team-news";

const PushPrompt = loadLater(async () => (await import("../push/push-prompt")).PushPrompt);

const UnsentText = loadLater(async () => (await import("../messages/unsent-text")).UnsentText);

const COUNT_REST_MS = 100;

export function Shell({ children }: { children: ReactNode }) {
  const path = usePathname();
  const { me } = useMe();
  const waiting = useQuery(trpc.board.counts.queryOptions({})).data?.needs_you;
  // The board's own counts, under its filter, are read again with these.
  useChanges((change) => touchesAny(change) && refresh(trpc.board.counts.queryKey(), COUNT_REST_MS));
  // A change of role ends the stream, so it is seen when the stream comes back.
  useChanges(({ ids }) => ids === null && refresh(trpc.account.me.queryKey()));
  useTeamNews();
  useServiceWorker();
  useCountInTitle(waiting);
  useAppBadge(waiting);
  const board = boardAddress.useValue();
  const drafted = useDrafts(() => drafts.names().filter(mayLosePlace).join(" "));
  // A field can go before it has a draft.
  const [hadField, setHadField] = useState(false);

  return (
    <div
      className="flex h-dvh flex-col"
      onFocusCapture={({ target }) => target.closest("[data-draft]") && setHadField(true)}
    >
      <header className="flex min-h-12 shrink-0 flex-wrap items-center gap-x-1 border-b px-2 md:px-4">
        <span className="mr-3 flex items-center gap-2 font-semibold tracking-tight max-md:hidden">
          {/* biome-ignore lint/performance/noImgElement: a small SVG gains nothing from next/image */}
          <img src="/icons/icon.svg" alt="" className="size-5" />
          Needs You
        </span>
        <nav aria-label="Main" className="mr-auto flex flex-wrap md:gap-0.5">
          <NavLink href={path === "/" ? "/" : board} current={path === "/"}>
            Board
            {path !== "/" && waiting ? <Badge tone="accent">{waiting.toLocaleString("en-US")}</Badge> : null}
          </NavLink>
          {mainPages.map(({ href, label, wide }) => (
            <NavLink key={href} wide={wide} href={href} current={`${path}/`.startsWith(`${href}/`)}>
              {label}
            </NavLink>
          ))}
          <NavLink href="/settings/account" current={path.startsWith("/settings")}>
            Settings
          </NavLink>
        </nav>
        <div ref={headerSlot.set} className="contents" />
        <Commands />
        {me && (
          <Link
            href="/settings/account"
            title={`Signed in as ${me.name}, ${me.role}`}
            className="relative flex items-center justify-center gap-2 rounded-md p-1 text-muted hover:text-ink max-[360px]:hidden touch:size-11 touch:shrink-0"
          >
            <Avatar name={me.name} />
            <span className="max-w-32 truncate touch:sr-only">
              <span className="sr-only">Signed in as</span> {me.name}
            </span>
          </Link>
        )}
      </header>
      <OfflineBanner />
      {(drafted || hadField) && <UnsentText names={drafted ?? ""} />}
      <main className="relative min-h-0 flex-1 overflow-y-auto">{children}</main>
      {path === "/" && waiting && isSecureContext ? <PushPrompt /> : null}
    </div>
  );
}

function OfflineBanner() {
  const isOffline = offline.useValue();
  useEffect(() => {
    if (!isOffline)
      void queryClient.refetchQueries({ type: "active", predicate: ({ state }) => state.status === "error" });
  }, [isOffline]);
  return (
    <div role="status">
      {isOffline && (
        <p className="flex items-center justify-center gap-2 border-b bg-warning-soft px-3 py-1.5 text-warning">
          <WifiOff className="size-3.5 shrink-0" />
          Offline. This page catches up once the server is back.
        </p>
      )}
    </div>
  );
}
