import { hashKey, type QueryKey, type UseQueryOptions, useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent } from "react";
import type { Change } from "@/server/flow-runs/watch.ts";
import { Passes } from "@/server/passes.ts";
import { queryClient } from "./api";
import { shareChanges } from "./share-changes";

const listeners = new Set<(change: Change) => void>();
let stop: (() => void) | undefined;

/** Calls back with each change. Where `ids` is null, anything may have changed, logs included. */
export function useChanges(onChange: (change: Change) => void): void {
  const notify = useEffectEvent(onChange);
  useEffect(() => {
    const listener = (change: Change) => notify(change);
    listeners.add(listener);
    stop ??= shareChanges((change) => {
      for (const each of listeners) each(change);
    });
    return () => {
      listeners.delete(listener);
      if (listeners.size > 0) return;
      stop?.();
      stop = undefined;
    };
  }, []);
}

const refreshing = new Passes<string>();

/**
 * Reads queries again, one read at a time and `restMs` apart.
 * Changes that come meanwhile are served by a single further read.
 */
export function refresh(queryKey: QueryKey, restMs = 0): Promise<void> {
  return refreshing.request(hashKey(queryKey), async () => {
    // A read that began before the change may have missed it.
    if (queryClient.isFetching({ queryKey }) > 0) void refresh(queryKey, restMs);
    await queryClient.invalidateQueries({ queryKey }, { cancelRefetch: false });
    if (restMs) await new Promise((resolve) => setTimeout(resolve, restMs));
  });
}

/** A query that is read again, at most every `restMs`, on each change that concerns it. */
export function useLiveQuery<Read, Failure, Data, Key extends QueryKey>(
  options: UseQueryOptions<Read, Failure, Data, Key>,
  concerns: (change: Change) => boolean,
  restMs = 0,
) {
  useChanges((change) => {
    if (concerns(change)) void refresh(options.queryKey, restMs);
  });
  return useQuery(options);
}

export function touches(flowRunId: number) {
  return ({ ids }: Change) => ids === null || ids.includes(flowRunId);
}

/** False for a change of logs alone. */
export const touchesAny = ({ ids }: Change) => ids?.length !== 0;

export function touchesLog(runId: number) {
  return ({ ids, logs }: Change) => ids === null || logs.includes(runId);
}
