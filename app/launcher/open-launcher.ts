import type { Json } from "@/server/flows/json.ts";
import { createStore } from "../client/store";

/** `project` is an id or a name. */
export type Launch = { flow?: string; project?: number | string; args?: Record<string, Json> };

export const launch = createStore<Launch | null>(null);

/** Opens the dialog that starts a flow, from any page. */
export function openLauncher(prefilled: Launch = {}): void {
  launch.set(prefilled);
}
