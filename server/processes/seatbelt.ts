import type { FileMode } from "./file-rules.ts";
import type { Layout } from "./layout.ts";
import { foldersAbove } from "./paths.ts";

export const seatbeltProbe = ["-p", "(version 1) (allow default)", "/bin/sh", "-c", ":"];

/** macOS cannot mount, so a private folder is a hidden one, and a throwaway folder is read-only. */
const verdicts: Record<FileMode, string[]> = {
  hidden: ["deny file-read-data file-write*"],
  private: ["deny file-read-data file-write*"],
  read: ["allow file-read-data", "deny file-write*"],
  throwaway: ["allow file-read-data", "deny file-write*"],
  write: ["allow file-read-data file-write*"],
};

/** The profile for macOS's `sandbox-exec`, in which the last matching rule wins. Untested on a Mac. */
export function seatbeltProfile({ rules, scratch, network }: Layout): string {
  const at = (filter: string, path: string) => `(${filter} ${JSON.stringify(path)})`;
  const all = [...rules, { path: scratch.root, mode: "write" as const }];
  const paths = all.map(({ path }) => path);
  const writable = all.filter(({ mode }) => mode === "write").map(({ path }) => path);
  const hidden = all.filter(({ mode }) => mode === "hidden").map(({ path }) => path);
  const connections = [
    "(deny network-outbound)",
    ...writable.map((path) => `(allow network-outbound ${at("subpath", path)})`),
    ...network.ports.map((port) => `(allow network-outbound (remote ip "localhost:${port}"))`),
  ];
  return [
    "(version 1) (allow default)",
    "(deny process-info*) (allow process-info* (target same-sandbox))",
    // Each would have another program, outside the sandbox, act for this one.
    "(deny appleevent-send lsopen job-creation)",
    "(deny file-read-data file-write*)",
    '(allow file-read-data (literal "/") (subpath "/private/var/db") (subpath "/private/var/select"))',
    '(allow file-read-data file-write* (subpath "/dev"))',
    ...all.flatMap(({ path, mode }) =>
      verdicts[mode].map((verdict) => `(${verdict} ${at("subpath", path)})`),
    ),
    ...[...paths, ...foldersAbove(paths)].map((path) => `(deny file-write-unlink ${at("literal", path)})`),
    ...connections,
    ...hidden
      .filter((path) => !scratch.root.startsWith(path))
      .map((path) => `(deny network-outbound ${at("literal", path)})`),
  ].join("\n");
}
