import type { Core } from "../../store/core.ts";
import { lastGoodSettings } from "../../store/last-good-settings.ts";
import type { Channel, Destination } from "../outbox/channel.ts";
import { readerOf } from "./links.ts";
import type { Reply, ServiceName } from "./service.ts";
import { serviceNames, services } from "./services.ts";

/** Replies have a queue of their own, so that a burst of waits does not hold them up. */
export const repliesOf = (service: ServiceName): Destination => ({
  id: `${service} replies`,
  label: `${services[service].label} replies`,
});

export function chatChannel(core: Core): Channel<Reply> {
  return {
    listeners() {
      const chat = lastGoodSettings(core)?.chat;
      return serviceNames.flatMap((id) => {
        const group = chat && services[id].open(chat);
        const wants = group?.edit
          ? (["wait", "proposal", "reworded", "settled"] as const)
          : (["wait", "proposal"] as const);
        return group ? { id, label: services[id].label, wants } : [];
      });
    },
    readerOf: ({ id }) => readerOf(core, id as ServiceName),
    send: async (delivery) => (await import("./deliver.ts")).deliver(core, delivery),
  };
}
