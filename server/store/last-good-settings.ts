import { Refusal } from "../errors.ts";
import type { Settings } from "../settings/settings.ts";
import type { Store } from "./store.ts";

const lastRead = new WeakMap<Store["settings"], Settings>();

/**
 * For what a mistake in `config.yaml` must not stop, such as signing in, a commit or a chat's callback. While the
 * file has errors, the settings that were last read hold.
 */
export function lastGoodSettings({ settings }: Pick<Store, "settings">): Settings | undefined {
  try {
    lastRead.set(settings, settings());
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
  return lastRead.get(settings);
}
