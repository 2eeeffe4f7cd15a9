import { hashKey, type QueryKey } from "@tanstack/react-query";
import { useEffect, useEffectEvent } from "react";
import type { Change } from "@/server/flow-runs/watch.ts";
import { queryClient } from "./api";
import { shareChanges } from "./share-changes";

const listeners = new Set<(change: Change) => void>();
let stop: (() => void) | undefined;

/** Calls back with each change. Where `ids` is null, anything may have changed, logs included. */
export function useChanges(onChange: (change: Change) => void): void {
  const heard = useEffectEvent(onChange);
  useEffect(() => {
    const listener = (change: Change) => heard(change);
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

const refreshing = new Map<string, { again: boolean }>();

/**
 * Reads queries again, one read at a time and `restMs` apart.
 * Changes that come meanwhile are served by a single further read.
 */
export async function refresh(queryKey: QueryKey, restMs = 0): Promise<void> {
  const name = hashKey(queryKey);
  const underWay = refreshing.get(name);
  if (underWay) {
    underWay.again = true;
    return;
  }
  const turn = { again: true };
  refreshing.set(name, turn);
  while (turn.again) {
    // A read that began before the change may have missed it.
    turn.again = queryClient.isFetching({ queryKey }) > 0;
    await queryClient.invalidateQueries({ queryKey }, { cancelRefetch: false });
    if (restMs) await new Promise((resolve) => setTimeout(resolve, restMs));
  }
  refreshing.delete(name);
}

/** Keeps queries fresh: `useLive(trpc.flowRuns.overview.queryKey({ id }), touches(id))`. */
export function useLive(queryKey: QueryKey, concerns: (change: Change) => boolean): void {
  useChanges((change) => {
    if (concerns(change)) void refresh(queryKey);
  });
}

export function touches(flowRunId: number) {
  return ({ ids }: Change) => ids === null || ids.includes(flowRunId);
}
