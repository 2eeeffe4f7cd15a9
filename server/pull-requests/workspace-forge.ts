import { Refusal } from "../errors.ts";
import { type Connection, connect } from "../forges/connect.ts";
import { findForge } from "../forges/find-forge.ts";
import { readOrigin } from "../forges/origin.ts";
import type { Store } from "../store/store.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** The forge that a workspace's origin is on, if the settings have it. */
export async function forgeOf(store: Store, { origin: address }: Pick<Workspace, "origin">) {
  const origin = address ? await readOrigin(address) : null;
  return origin && findForge(origin, store.settings().forges);
}

export async function connectTo(
  store: Store,
  workspace: Workspace,
  signal: AbortSignal,
): Promise<Connection> {
  const forge = await forgeOf(store, workspace);
  if (forge) return connect(forge, signal);
  throw new Refusal("not_found", `No forge is set up for ${workspace.origin ?? "this repository"}.`);
}
