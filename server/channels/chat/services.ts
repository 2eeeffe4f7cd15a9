import { Refusal } from "../../errors.ts";
import { lastGoodSettings } from "../../store/last-good-settings.ts";
import type { Store } from "../../store/store.ts";
import { groupme } from "./groupme.ts";
import type { ChatSettings, Service, ServiceName } from "./service.ts";
import { slack } from "./slack.ts";
import { telegram } from "./telegram.ts";

export const services: Record<ServiceName, Service> = { groupme, slack, telegram };

export const serviceNames = Object.keys(services) as ServiceName[];

export const isService = (name: string): name is ServiceName => Object.hasOwn(services, name);

export function chatSettings(store: Store): ChatSettings {
  const chat = lastGoodSettings(store)?.chat;
  // The file's own errors may quote it, and whoever calls has not shown a secret yet.
  if (!chat) throw new Refusal("unavailable", "The server's config.yaml has an error.");
  return chat;
}
