import { once } from "node:events";
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { quote } from "shlex";
import writeAtomic from "write-file-atomic";
import { packageRoot } from "../../package-files.ts";
import { type Connection, callServer, connectionFile, readConnection } from "../connection.ts";
import { reachWatcher } from "../hook/tell-watcher.ts";
import { type Change, connectionsFolder } from "./plan-change.ts";

const programs = join(packageRoot, "dist", "standalone");

/** A version manager may remove this Node, and the user's options for Node are meant for their own programs. */
const launcher = (folder: string) => `#!/bin/sh
node=${quote(process.execPath)}
[ -x "$node" ] || node=$(command -v node) || exit 0
unset NODE_OPTIONS
exec "$node" ${quote(folder)}/"$1".cjs "$2"
`;

function writeSettings({ file, before, after: { text } }: Change): void {
  if (text === before) return;
  const isLink = lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink();
  if (text === undefined && !isLink) rmSync(file);
  // This follows a link, and keeps the mode and the owner.
  else if (existsSync(file)) writeAtomic.sync(file, text ?? "{}\n");
  else {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text ?? "");
  }
}

/** The programs are copied, so that they outlast a cleaned `npx` cache or a moved installation. */
export function install(change: Change, connection: Connection): void {
  const { folder } = change;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  chmodSync(folder, 0o700);
  for (const name of readdirSync(programs))
    writeAtomic.sync(join(folder, name), readFileSync(join(programs, name)), { mode: 0o600 });
  writeAtomic.sync(join(folder, "run"), launcher(folder), { mode: 0o700 });
  writeAtomic.sync(connectionFile(folder), JSON.stringify(connection, null, 2), { mode: 0o600 });
  writeSettings(change);
}

/** Ends the open sessions first, while their token still works. */
export async function uninstall(change: Change): Promise<void> {
  writeSettings(change);
  rmSync(join(change.folder, "run"), { force: true });
  const watcher = await reachWatcher(change.folder);
  watcher?.resume().write("stop\n");
  if (watcher) await once(watcher, "close").catch(() => {});
  rmSync(change.folder, { recursive: true, force: true });
}

/** A token from Settings may serve several agents, and then stays until the last of them is disconnected. */
export async function revokeIfUnused(connection: Connection): Promise<"revoked" | "in use" | "failed"> {
  const all = existsSync(connectionsFolder()) ? readdirSync(connectionsFolder()) : [];
  if (all.some((name) => readConnection(join(connectionsFolder(), name))?.token === connection.token))
    return "in use";
  const sent = await callServer(connection, "/token", undefined, { method: "DELETE" }).catch(() => undefined);
  return sent?.status === 200 || sent?.status === 401 ? "revoked" : "failed";
}
