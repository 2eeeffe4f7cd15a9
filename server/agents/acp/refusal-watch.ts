import type { Boundary } from "../../processes/boundary.ts";
import { isTelemetry } from "../../processes/network/host-rules.ts";

const TIMEOUT_S = 20;

/**
 * Notices an agent that cannot reach its model, and would retry or hang until the step's timeout: it was refused a
 * host, has used no tool, and has had no open connection since. A slow model keeps its connection open.
 */
export function watchRefusals(base: Boundary, ownPorts: number[], onStuck: (why: string) => void) {
  const refused = new Set<string>();
  let [open, prompted, ended] = [0, false, false];
  let timer: NodeJS.Timeout | undefined;
  const stuck = () =>
    onStuck(
      `did nothing for ${TIMEOUT_S} s after the sandbox refused its connection to ${[...refused].join(", ")}`,
    );
  function review() {
    if (!prompted || ended || open > 0 || refused.size === 0) {
      clearTimeout(timer);
      timer = undefined;
    } else timer ??= setTimeout(stuck, TIMEOUT_S * 1000).unref();
  }
  const hooks: Partial<Boundary> = {
    onRefused(host, incidental) {
      base.onRefused?.(host, incidental);
      if (!isTelemetry(host)) refused.add(host);
      review();
    },
    onConnect(host, socket) {
      base.onConnect?.(host, socket);
      if (ownPorts.includes(host.port ?? 0) || socket.destroyed) return;
      open++;
      review();
      socket.once("close", () => {
        open--;
        review();
      });
    },
  };
  return {
    hooks,
    /** Starting has time limits of its own. */
    begin() {
      prompted = true;
      review();
    },
    end() {
      ended = true;
      review();
    },
  };
}
