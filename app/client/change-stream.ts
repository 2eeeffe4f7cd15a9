import type { Change } from "@/server/flow-runs/watch.ts";
import { api } from "./api";

const FIRST_MESSAGE_MS = 2500;
const POLL_MS = 2000;
const REOPEN_MS = 3000;

const everything: Change = { ids: null, logs: [], acted: [], waits: true };

/**
 * Hears the server's changes until the returned function is called. Whenever the stream is silent,
 * because it is down or a proxy holds it back, it reports at intervals that anything may have changed.
 */
export function openChangeStream(onChange: (change: Change) => void): () => void {
  let poll: number | undefined;
  let reopen: number | undefined;
  let stream: { unsubscribe(): void } | undefined;

  function pollIn(ms: number) {
    poll ??= window.setTimeout(() => {
      poll = undefined;
      pollIn(POLL_MS);
      onChange(everything);
    }, ms);
  }

  function stopPolling() {
    clearTimeout(poll);
    poll = undefined;
  }

  function ended() {
    pollIn(0);
    clearTimeout(reopen);
    reopen = window.setTimeout(open, REOPEN_MS);
  }

  function close() {
    stream?.unsubscribe();
    clearTimeout(reopen);
  }

  function open() {
    close();
    pollIn(FIRST_MESSAGE_MS);
    stream = api.board.changes.subscribe(undefined, {
      onData(change) {
        stopPolling();
        onChange(change);
      },
      onConnectionStateChange({ state, error }) {
        if (state === "connecting") pollIn(error ? 0 : FIRST_MESSAGE_MS);
      },
      onError: ended,
      onStopped: ended,
    });
  }

  function networkChanged() {
    pollIn(0);
    open();
  }

  open();
  addEventListener("online", networkChanged);
  addEventListener("offline", networkChanged);
  return () => {
    removeEventListener("online", networkChanged);
    removeEventListener("offline", networkChanged);
    close();
    stopPolling();
  };
}
