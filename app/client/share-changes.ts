import type { Change } from "@/server/flow-runs/watch.ts";
import { openChangeStream } from "./change-stream";

const BEAT_MS = 2000;
const SILENCE_MS = 5000;

type Message = { claim: number; change?: Change } | "left";

/**
 * HTTP/1.1 gives a browser six connections to a server, so all tabs share one stream. The tab that
 * was looked at last holds it, and passes on what it receives. Web Locks would need HTTPS.
 */
export function shareChanges(onChange: (change: Change) => void): () => void {
  const tabs = new BroadcastChannel("needs-you-changes");
  const tell = (message: Message) => tabs.postMessage(message);
  let held: { claim: number; close(): void } | undefined;
  let takeOver: number | undefined;

  function hold() {
    if (held) return;
    clearTimeout(takeOver);
    const claim = Date.now() + Math.random();
    const beat = setInterval(() => tell({ claim }), BEAT_MS);
    const closeStream = openChangeStream((change) => {
      tell({ claim, change });
      onChange(change);
    });
    held = {
      claim,
      close() {
        clearInterval(beat);
        closeStream();
        held = undefined;
      },
    };
    tell({ claim });
  }

  function holdIn(ms: number) {
    clearTimeout(takeOver);
    // Spread out, so that the tabs do not all step in at once.
    takeOver = window.setTimeout(hold, ms + Math.random() * 500);
  }

  function leave() {
    clearTimeout(takeOver);
    if (held) tell("left");
    held?.close();
  }

  tabs.onmessage = ({ data }: MessageEvent<Message>) => {
    if (data === "left") return holdIn(0);
    if (data.change) onChange(data.change);
    if (held && held.claim > data.claim) return;
    held?.close();
    holdIn(SILENCE_MS);
  };

  const listening = new AbortController();
  const { signal } = listening;
  document.addEventListener("visibilitychange", () => document.hidden || hold(), { signal });
  addEventListener("pageshow", hold, { signal });
  addEventListener("pagehide", leave, { signal });
  hold();
  return () => {
    listening.abort();
    leave();
    tabs.close();
  };
}
