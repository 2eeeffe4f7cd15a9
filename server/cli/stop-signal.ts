import { stopSignals } from "./relaunch.ts";

const shutdownLimitMs = 20_000;

/** Resolves when a signal asks the process to stop, which it then has a bounded time to do. */
export async function whenAskedToStop(): Promise<void> {
  // The listeners stay: Ctrl-C arrives twice, from the terminal and through npm or the launcher.
  await new Promise((resolve) => {
    for (const signal of stopSignals) process.on(signal, resolve);
  });
  setTimeout(giveUp, shutdownLimitMs);
}

function giveUp(): never {
  console.error("needs-you: shutting down took too long. The next start picks up whatever was under way.");
  process.exit(1);
}
