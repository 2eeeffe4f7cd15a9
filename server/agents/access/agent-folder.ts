import { cpSync, existsSync, globSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { textOf } from "../../processes/paths.ts";
import type { AgentAccess } from "../known/agent-access.ts";
import { lendSignIn, replaceFile } from "./sign-in-copy.ts";

/** Holds one folder for each flow run, and in that, one for each agent: its sessions and other state. */
export function agentFoldersRoot(dataDir: string): string {
  return join(dataDir, "sandbox", "agents");
}

/** The Proposer may use a folder while the step's agent still waits in it. */
const inUse = new Map<string, { users: number; close(): void }>();

/**
 * Fills a flow run's own folder for an agent from the user's. The user's own holds every other conversation, and
 * settings that their terminal runs. Returns the function to call once the agent has ended.
 */
export function openAgentFolder(
  access: AgentAccess,
  original: string,
  folder: string,
  sessions: string[],
): () => void {
  // A session that began outside the sandbox goes on inside it.
  if (!existsSync(folder))
    for (const file of sessions.flatMap((id) =>
      /^[\w-]+$/.test(id) ? globSync(access.session(id), { cwd: original }) : [],
    ))
      cpSync(join(original, file), join(folder, file), { recursive: true });
  const use = inUse.get(folder) ?? { users: 0, close: fill(access, original, folder) };
  inUse.set(folder, use);
  use.users++;
  return () => {
    if (--use.users > 0) return;
    inUse.delete(folder);
    use.close();
  };
}

function fill({ settings, signIn, extensions }: AgentAccess, original: string, folder: string): () => void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const own = (name: string) => join(folder, basename(name));
  const remove = (names: string[]) => {
    for (const name of names) rmSync(own(name), { force: true, recursive: true });
  };
  remove([...settings, ...signIn, ...extensions]);
  for (const name of settings) {
    const text = textOf(join(original, name));
    if (text && !existsSync(own(name))) replaceFile(own(name), text);
  }
  for (const name of extensions)
    if (existsSync(join(original, name))) symlinkSync(join(original, name), own(name));
  const lent = signIn.map((name) => lendSignIn(join(original, name), own(name)));
  return () => {
    for (const takeBack of lent) takeBack();
    remove(settings);
  };
}
