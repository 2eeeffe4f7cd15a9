import type {
  PermissionOption,
  RequestPermissionResponse,
  ToolCallUpdate,
} from "@agentclientprotocol/sdk/unstable";
import type { PermissionRequest } from "../../engine/permission.ts";
import { namesReportTool } from "../acp/report-tool.ts";
import type { AgentTask } from "../agent-task.ts";
import type { KnownAgent } from "../known/known-agent.ts";
import { permissionRequest, workspaceEdits } from "./permission-request.ts";

/** Whether a tool call may go ahead: by the step's `permissions`, or else by a person's word. */
export async function decidePermission(
  call: ToolCallUpdate,
  known: KnownAgent | undefined,
  task: AgentTask<unknown>,
): Promise<boolean> {
  if ((known?.isReportTool ?? namesReportTool)(call)) return true;
  switch (task.permissions) {
    case "all":
      return true;
    case "read_only": {
      const reads = call.kind === "read" || call.kind === "search" || call.kind === "think";
      if (task.inCopy && call.kind === "execute" && isOrdinary(call, permissionRequest(call, task.cwd)))
        return true;
      if (!reads) task.log({ type: "note", text: `Denied, since this run may only read: ${call.title}\n` });
      return reads;
    }
    case "auto": {
      const request = permissionRequest(call, task.cwd, task.inWorktree);
      return isOrdinary(call, request) || task.askPermission(request);
    }
    case "edits":
    case "ask": {
      const request = permissionRequest(call, task.cwd, task.inWorktree);
      return (
        (task.permissions === "edits" && request.scope === workspaceEdits) || task.askPermission(request)
      );
    }
  }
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
