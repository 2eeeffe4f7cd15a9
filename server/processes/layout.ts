import type { FileRules } from "./file-rules.ts";
import type { Network } from "./network/open-network.ts";
import type { Scratch } from "./scratch.ts";

/** What bubblewrap or sandbox-exec must enforce for one process. */
export type Layout = FileRules & {
  scratch: Scratch;
  network: Network;
  cwd: string;
  nests?: boolean;
  /** Variables to set only once the sandbox has been entered. */
  late: Record<string, string>;
};
