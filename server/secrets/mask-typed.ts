import type { Json } from "../flows/json.ts";
import { settingsSchema } from "../settings/settings.ts";
import { sharedCalls } from "../shared-calls.ts";
import { lastGoodSettings } from "../store/last-good-settings.ts";
import type { Store } from "../store/store.ts";
import type { Mask } from "../text/mask.ts";
import { readSecrets } from "./read-secrets.ts";

const shareRead = sharedCalls<Mask>();

/** For what people type. Requests that arrive together share one read, as they go on to share one commit. */
export function maskOf(store: Store, projectId: number): Promise<Mask> {
  // A mistake in config.yaml must not keep people from starting flow runs, or from answering.
  const settings = () => lastGoodSettings(store) ?? settingsSchema.parse({});
  const read = async () => (await readSecrets({ ...store, settings }, projectId)).mask;
  return shareRead(projectId, read, store.db);
}

/** A value that the flow's own file spells out, such as a default or an option, is no secret and stays. */
export function maskArguments(mask: Mask, args: Record<string, Json>, source: string): Record<string, Json> {
  const stays = (value: Json) =>
    typeof value === "number" || (typeof value === "string" && source.includes(value));
  return Object.fromEntries(
    Object.entries(args).map(([name, value]) => [name, stays(value) ? value : mask.data(value)]),
  );
}
