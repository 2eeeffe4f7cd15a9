import { createHash } from "node:crypto";
import type { ToolCallUpdate } from "@agentclientprotocol/sdk/unstable";
import { join as shellJoin } from "shlex";
import { z } from "zod";
import type { PermissionRequest } from "../../engine/permission.ts";
import { textOfContent } from "../acp/transcript.ts";
import { isEditablePath } from "./editable-path.ts";
import { rulesForCommand, rulesForSite, rulesForTool } from "./rules-for.ts";

export const workspaceEdits = "workspace-edits";

const fields = z.record(z.string(), z.unknown()).catch({});
const commandLine = z
  .union([z.string(), z.array(z.string()).transform(shellJoin)])
  .optional()
  .catch(undefined);
const commandList = z.array(z.string()).min(1);

/** Fields of a command's input that differ between equal commands. */
const incidental = /^(?:description|justification|reason|timeout|(?:call|turn|item)_?id)$/i;

/** The reason that a tool's input gives for the call. */
export function reasonIn(call: ToolCallUpdate): string | undefined {
  const { justification, reason, description } = fields.parse(call.rawInput);
  // Other tools have fields with these names that mean something else, and their whole input is shown.
  if (call.kind !== "execute") return undefined;
  return [justification, reason, description].find(
    (text): text is string => typeof text === "string" && text.trim() !== "",
  );
}

/** Describes a tool call for its card. */
export function permissionRequest(call: ToolCallUpdate, cwd: string, inWorktree = false): PermissionRequest {
  const title = call.title || call.name || "Use a tool";
  const input = fields.parse(call.rawInput);
  const diffs = (call.content ?? [])
    .filter((part) => part.type === "diff")
    .map((diff) => ({ path: diff.path, old_text: diff.oldText ?? null, new_text: diff.newText }));

  // Cline gives a list, and runs each entry in a shell of its own.
  const listed = commandList.safeParse(input.commands).data;
  const command = commandLine.parse(input.command) ?? listed?.join("\n");
  if ((call.kind ?? "execute") === "execute" && command !== undefined) {
    const key = digest(["command", Object.entries(input).filter(([name]) => !incidental.test(name))]);
    // A quote that one entry leaves open would hide the next from the rules.
    const several = input.command === undefined && listed?.length !== 1;
    const rules = several ? undefined : rulesForCommand(command, input);
    return { key, scope: key, scope_label: "this exact command", title, rules, command };
  }

  const details = Object.keys(input).length > 0 || typeof call.rawInput === "string" ? call.rawInput : null;
  const text = textOfContent(call.content);
  const key = digest([call.kind, call.name, title, diffs, details ?? text, call.locations]);
  // Gemini gives a command only as the title.
  if (call.kind === "execute" && details === null) {
    return {
      key,
      scope: key,
      scope_label: "this exact command",
      title,
      rules: rulesForCommand(title, input),
      command: title,
      input: text || undefined,
    };
  }

  const shown = diffs.length > 0 ? { diffs } : { input: details ? JSON.stringify(details, null, 2) : text };
  const paths = [...[...diffs, ...(call.locations ?? [])].map(({ path }) => path), ...pathsIn(input)];
  const edits = call.kind === "edit" || call.kind === "delete" || call.kind === "move";
  if (edits && paths.length > 0 && paths.every((path) => isEditablePath(cwd, path, inWorktree))) {
    return {
      key,
      scope: workspaceEdits,
      scope_label: "all file edits inside the workspace",
      title,
      rules: [{ kind: "tool", value: "Edit files in the workspace" }],
      ...shown,
    };
  }
  const site = call.kind === "fetch" && typeof input.url === "string" ? URL.parse(input.url) : null;
  if (site?.protocol.startsWith("http")) {
    return {
      key,
      scope: `fetch:${site.origin}`,
      scope_label: `all fetches from ${site.origin}`,
      title,
      rules: rulesForSite(site),
      ...shown,
    };
  }
  // A diff names one end of a move, and the other may be why there is a card.
  const unshown = new Set(
    paths.filter((path) => diffs.length > 0 && !diffs.some((diff) => diff.path === path)),
  );
  const fullTitle = unshown.size > 0 ? `${title} (also ${[...unshown].join(", ")})` : title;
  // An edit outside the workspace is decided each time.
  const rules = edits || diffs.length > 0 ? undefined : rulesForTool(call);
  return { key, scope: key, scope_label: "this exact request", title: fullTitle, rules, ...shown };
}

/** A move may name its other end only in the tool's input. */
function pathsIn(input: object): string[] {
  return Object.entries(input).flatMap(([name, value]) => {
    if (typeof value === "object" && value !== null) return pathsIn(value);
    return typeof value === "string" && /path$|^(?:source|destination|from|to)$/i.test(name) ? [value] : [];
  });
}

function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("base64url");
}
