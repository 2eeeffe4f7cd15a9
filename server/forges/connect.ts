import type { Forge } from "./find-forge.ts";
import type { Api, ForgeKind } from "./forge-kind.ts";
import { forgeKinds } from "./kinds.ts";

/** One repository on a forge, ready for calls such as `kind.findOpenPull(api, branch)`. */
export type Connection = {
  forge: Forge;
  kind: ForgeKind;
  api: Api;
  defaultBranch: string;
  gitUrl: string;
};

/** A repository that was renamed or moved is used under its new name from here on. */
export async function connect(found: Forge, signal: AbortSignal): Promise<Connection> {
  // Most servers never talk to a forge, and need not load Octokit.
  const { createApi } = await import("./api.ts");
  const kind = forgeKinds[found.kind];
  const { name, defaultBranch } = await kind.readRepository(createApi(found, signal));
  const forge = { ...found, repository: name };
  return {
    forge,
    kind,
    api: createApi(forge, signal),
    defaultBranch,
    gitUrl: `${forge.siteUrl}/${name}.git`,
  };
}
