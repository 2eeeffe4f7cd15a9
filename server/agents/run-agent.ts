import { messageOf } from "../errors.ts";
import type { Permissions } from "../flows/step-kinds.ts";
import { sandboxStatus } from "../processes/sandbox.ts";
import type { Store } from "../store/store.ts";
import type { AgentOutcome, AgentTask } from "./agent-task.ts";
import { collectReport, outcomeOfError } from "./collect-report.ts";
import { type Agent, chooseAgent } from "./list-agents.ts";
import { maskedTask } from "./masked-task.ts";

/** Runs an agent until it has reported. It never rejects, and resolves only when its processes have ended. */
export async function runAgent<Report>(store: Store, task: AgentTask<Report>): Promise<AgentOutcome<Report>> {
  let agent: Agent;
  try {
    agent = chooseAgent(store, task.agent ?? (task.demo ? "demo" : undefined));
  } catch (error) {
    return { type: "failed", error: messageOf(error), repairs: 0 };
  }
  const masked = maskedTask(task);
  const outcome = await converse(store, agent, masked).catch((error) =>
    outcomeOfError(error, agent, task, 0),
  );
  masked.flush();
  return task.signal.aborted && outcome.type !== "report"
    ? { type: "failed", error: "The run was stopped.", repairs: 0 }
    : outcome;
}

async function converse<Report>(store: Store, agent: Agent, task: AgentTask<Report>) {
  task.signal.throwIfAborted();
  if (agent.kind === "model") {
    const { modelConversation } = await import("./model-conversation.ts");
    return collectReport(modelConversation(agent, task), agent, task);
  }
  const { withAcpConversation } = await import("./acp/acp-conversation.ts");
  // An adviser works in a session of its own and changes nothing, whatever else the task says.
  const confined: AgentTask<Report> = task.adviser
    ? { ...task, permissions: "read_only", context: "fresh", sessionRules: [] }
    : { ...task, permissions: await permissionsHere(store, task), inCopy: await worksInCopy(store, task) };
  return withAcpConversation(store, agent, confined, (conversation) =>
    collectReport(conversation, agent, task),
  );
}

/** `auto` relies on the sandbox and on a workspace of the flow run's own. Without either, it is `ask`. */
export async function permissionsHere(
  store: Store,
  task: Pick<AgentTask<unknown>, "permissions" | "inWorktree">,
): Promise<Permissions> {
  if (task.permissions !== "auto") return task.permissions;
  return task.inWorktree && (await isSandboxed(store)) ? "auto" : "ask";
}

async function worksInCopy(store: Store, { permissions }: AgentTask<unknown>): Promise<boolean> {
  return permissions === "read_only" && (await isSandboxed(store));
}

async function isSandboxed(store: Store): Promise<boolean> {
  const { setting, available } = await sandboxStatus(store);
  return setting !== "off" && available;
}
