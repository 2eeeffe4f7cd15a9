import type { AgentTask } from "../agents/agent-task.ts";
import { type PermissionRequest, summarize } from "../engine/permission.ts";
import { applyRules } from "../projects/rules.ts";
import type { RunContext } from "./run-context.ts";

type Permitting = Pick<AgentTask<unknown>, "askPermission" | "askQuestion" | "onAllowed" | "inbox">;

/** How an agent's requests are decided: by the project's rules, or else by a person. An adviser's are denied. */
export function permitting({ core, project, role, live, recordAllowed }: RunContext): Permitting {
  if (role !== "step") return { askPermission: async () => false };

  async function isCovered(request: PermissionRequest): Promise<boolean> {
    const rules = await applyRules(core, project.id, request.rules);
    if (rules) await recordAllowed({ what: summarize(request), rules });
    return rules !== undefined;
  }

  return {
    askPermission: (request) => live.askPermission(request, () => isCovered(request)),
    onAllowed: (request, permissions) => recordAllowed({ what: summarize(request), permissions }),
    askQuestion: (question) => live.askQuestion(question),
    inbox: live.inbox,
  };
}
