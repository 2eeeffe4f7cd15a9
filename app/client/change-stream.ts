import type { Change } from "@/server/flow-runs/watch.ts";

const FIRST_MESSAGE_MS = 2500;
const POLL_MS = 2000;
const REOPEN_MS = 3000;
/** The server pings every 10 s. */
const SILENT_MS = 25_000;

const everything: Change = { ids: null, logs: [], acted: [], waits: true };

/**
 * Listens to the server's changes until the returned function is called. Whenever the stream is silent,
 * because it is down or a proxy holds it back, it reports at intervals that anything may have changed.
 */
export function openChangeStream(onChange: (change: Change) => void): () => void {
  let poll: number | undefined;
  let reopen: number | undefined;
  let stream: EventSource | undefined;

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

  function reopenIn(ms: number) {
    clearTimeout(reopen);
    reopen = window.setTimeout(open, ms);
  }

  function ended() {
    close();
    pollIn(0);
    reopenIn(REOPEN_MS);
  }

  function close() {
    stream?.close();
    clearTimeout(reopen);
  }

  function open() {
    close();
    pollIn(FIRST_MESSAGE_MS);
    reopenIn(SILENT_MS);
    // tRPC's own client for subscriptions would add 3 KB to the board's first load.
    stream = new EventSource("/api/trpc/board.changes");
    stream.addEventListener("ping", () => reopenIn(SILENT_MS));
    stream.addEventListener("message", ({ data }) => {
      reopenIn(SILENT_MS);
      stopPolling();
      onChange(JSON.parse(data));
    });
    for (const type of ["error", "serialized-error", "return"]) stream.addEventListener(type, ended);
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
