import type { Request } from "../../terminal/protocol.ts";
import type { Outcome } from "../watcher/session.ts";
import type { HookInput, HookReply } from "./connected-agent.ts";

export type Question = { question: string; options?: { label: string; description?: string }[] | null };

/** `several`: the agent takes more than one option. */
export function questionRequest({ question, options }: Question, several = false): Request {
  const described = (options ?? []).filter(({ description }) => description);
  const list = described.map(({ label, description }) => `- ${label}: ${description}`).join("\n");
  const hint = several ? "To choose several, type them with commas between." : "";
  return {
    kind: "question",
    question: [question, list, hint].filter(Boolean).join("\n\n"),
    options: options?.length ? options.map(({ label }) => label) : undefined,
  };
}

export const answerOf = (outcome?: Outcome) => (outcome?.status === "answered" ? outcome.answer : "");

/** The fields that a card shows in no other way, so that nobody allows what they could not see. */
export function otherInput(fields: object): string | undefined {
  const set = Object.entries(fields).filter(([, value]) => value !== undefined && value !== null);
  return set.length > 0 ? JSON.stringify(Object.fromEntries(set), null, 2) : undefined;
}

/** The lines that a unified diff shows, before and after. */
export function diffOfPatch(path: string, patch: string) {
  const lines = patch.slice(Math.max(0, patch.search(/^@@/m))).split("\n");
  const side = (sign: string) =>
    lines.flatMap((line) => (line[0] === sign || line[0] === " " ? `${line.slice(1)}\n` : [])).join("");
  return { path, old_text: side("-"), new_text: side("+") };
}

/** A `cd` outlasts its command, so the card names the folder wherever that is no longer the session's. */
export function toolRequest(
  { tool_name, tool_input = {}, cwd }: HookInput,
  sessionFolder: string,
): Request & { kind: "permission" } {
  const folder = cwd === sessionFolder ? undefined : cwd;
  const { command, description, ...rest } = tool_input;
  if (tool_name !== "Bash" || typeof command !== "string")
    return {
      kind: "permission",
      title: `Use ${tool_name}${folder ? ` in ${folder}` : ""}`,
      input: otherInput(tool_input),
    };
  const reason = typeof description === "string" ? description : undefined;
  return { kind: "permission", title: command, command, reason, input: otherInput({ ...rest, folder }) };
}

/** A request has no id of its own, so it is matched to its result by what stays the same between them. */
export function toolKey({ agent_id = "main", tool_name, tool_input: input = {} }: HookInput): string {
  return `${agent_id} ${tool_name} ${JSON.stringify(input.command ?? input.file_path ?? input.questions ?? input)}`;
}

/** A subagent in the background may still wait when the main turn ends. */
export const isMainTool = (key: string) => key.startsWith("main ");

/** The reply to a PermissionRequest hook. */
export function permissionReply(outcome: Outcome | undefined, allowed: object = {}): HookReply | undefined {
  if (!outcome) return undefined;
  const decision =
    outcome.status === "denied"
      ? { behavior: "deny", message: outcome.reason || "The user denied this." }
      : { behavior: "allow", ...allowed };
  return { print: { hookSpecificOutput: { hookEventName: "PermissionRequest", decision } } };
}
