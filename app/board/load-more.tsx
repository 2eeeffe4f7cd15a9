import { useEffect, useEffectEvent, useRef } from "react";
import { Button } from "../ui/button";
import type { LoadedLane } from "./use-lanes";

/** The end of a column. It loads the next page as it comes near. */
export function LoadMore({ query, cards }: LoadedLane) {
  return (
    query.hasNextPage && (
      <More
        key={cards.length}
        ready={!query.isFetching && !query.isError}
        onReached={() => query.fetchNextPage({ cancelRefetch: false })}
      />
    )
  );
}

function More({ ready, onReached }: { ready: boolean; onReached(): void }) {
  const ref = useRef<HTMLButtonElement>(null);
  const reached = useEffectEvent(onReached);
  useEffect(() => {
    if (!ref.current || !ready) return;
    const observer = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && reached(),
      {
        scrollMargin: "400px",
      },
    );
    observer.observe(ref.current);
    return () => observer.disconnect();
  }, [ready]);
  return (
    <Button ref={ref} variant="ghost" onClick={onReached}>
      Load more
    </Button>
  );
}
