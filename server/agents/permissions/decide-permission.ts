import type {
  PermissionOption,
  RequestPermissionResponse,
  ToolCallUpdate,
} from "@agentclientprotocol/sdk/unstable";
import type { PermissionRequest } from "../../engine/permission.ts";
import { oneLine } from "../../text/shorten.ts";
import { namesReportTool } from "../acp/report-tool.ts";
import type { AgentTask } from "../agent-task.ts";
import type { AgentTraits } from "../known/known-agent.ts";
import { permissionRequest, reasonIn, workspaceEdits } from "./permission-request.ts";

const REASON_LENGTH = 400;

/**
 * Whether a tool call may go ahead: by the step's `permissions`, or else by a person's word. `said` is the agent's
 * message just before the call, which stands in for a reason where the call has none.
 */
export async function decidePermission(
  given: ToolCallUpdate,
  traits: AgentTraits | undefined,
  task: AgentTask<unknown>,
  said = "",
): Promise<boolean> {
  const call: ToolCallUpdate = traits?.isEdit?.(given) ? { ...given, kind: "edit" } : given;
  if ((traits?.isReportTool ?? namesReportTool)(call)) return true;
  const { permissions } = task;
  // The command or edit itself is asked about next.
  if ((permissions === "auto" || task.inCopy) && traits?.isAboutPath?.(call)) return true;
  const request = permissionRequest(call, task.cwd, task.inWorktree);
  if (permissions === "read_only") {
    if (task.inCopy && call.kind === "execute" && isOrdinary(call, request)) return true;
    const reads = call.kind === "read" || call.kind === "search" || call.kind === "think";
    if (!reads) task.log({ type: "note", text: `Denied, since this run may only read: ${call.title}\n` });
    return reads;
  }
  const needsNoCard = {
    all: true,
    auto: isOrdinary(call, request),
    edits: request.scope === workspaceEdits,
    ask: false,
  };
  if (needsNoCard[permissions]) {
    await task.onAllowed?.(request, permissions);
    return true;
  }
  const reason = task.mask
    .text(reasonIn(call) ?? said)
    .trim()
    .split(/\n\s*\n/)
    .at(-1);
  return task.askPermission({ ...request, reason: reason ? oneLine(reason, REASON_LENGTH) : undefined });
}

const ordinaryKinds = new Set(["read", "search", "think", "edit", "delete", "move", "fetch"]);

/** Commands, edits, reads and fetches. Codex marks an MCP tool as `execute`, although it is no command. */
function isOrdinary(call: ToolCallUpdate, request: PermissionRequest): boolean {
  if (call._meta?.is_mcp_tool_call) return false;
  return call.kind === "execute" ? request.command !== undefined : ordinaryKinds.has(call.kind ?? "other");
}

/** Never an "always": the agent would keep it in its own settings, past this flow run. */
export function permissionReply(options: PermissionOption[], allowed: boolean): RequestPermissionResponse {
  const option = options.find(({ kind }) => kind === (allowed ? "allow_once" : "reject_once"));
  return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
}
