import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

/** An edit of these would let the agent run commands unasked: through a hook, or its own settings. */
const guarded =
  /^(?:\.git|\.needs-you|\.claude|\.codex|\.gemini|\.opencode|\.qwen|\.cline(?:rules)?|\.kilo(?:code)?|\.mcp\.json|(?:opencode|kilo)\.jsonc?)$/i;
const flowFile = /^\.needs-you\/flows\/[\w-]+\.ya?ml$/;

/** Whether writing to `path` is an ordinary edit inside the workspace, wherever its links lead. */
export function isEditablePath(workspace: string, path: string, inWorktree = false): boolean {
  if (path.startsWith("~")) return false;
  // After a link, `..` means one thing to the system and another to a program that tidies paths first.
  const readings = [isAbsolute(path) ? path : `${workspace}${sep}${path}`, resolve(workspace, path)];
  try {
    const root = realpathSync.native(workspace);
    return readings.every((reading) => {
      const inside = relative(root, destination(reading));
      if (inWorktree && flowFile.test(inside)) return true;
      const parts = inside.split(sep);
      return (
        inside !== "" && !isAbsolute(inside) && !parts.some((part) => part === ".." || guarded.test(part))
      );
    });
  } catch {
    // A link that leads nowhere yet, or a loop of links.
    return false;
  }
}

function destination(path: string): string {
  if (lstatSync(path, { throwIfNoEntry: false })) return realpathSync.native(path);
  if (basename(path) === "..") throw new Error("Where this leads depends on a folder that is not there yet.");
  return join(destination(dirname(path)), basename(path));
}
