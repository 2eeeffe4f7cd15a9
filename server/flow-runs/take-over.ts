import { agentBoundary } from "../agents/access/agent-boundary.ts";
import { chooseAgent, programOf } from "../agents/list-agents.ts";
import { openAttachmentFolders } from "../attachments/attachment-files.ts";
import { Refusal } from "../errors.ts";
import { widen } from "../processes/boundary.ts";
import { readSecrets } from "../secrets/read-secrets.ts";
import type { Core } from "../store/core.ts";
import { type FlowRunHead, openLanes, topIdOf } from "../store/flow-run.ts";
import type { AgentSession } from "../store/generated/sqlite/client.ts";
import { readHistory } from "../store/read-flow-runs.ts";
import { disarmGit } from "../workspace/git/disarm-git.ts";
import { isInGit } from "../workspace/workspace.ts";
import { sessionOwnerOf } from "./follow-ups.ts";
import { type Visit, visitWorkspace } from "./visit-workspace.ts";

/** Readies a workspace for a person. Returns it, with the names of the unsafe git settings that were removed. */
export async function takeOver(core: Core, head: FlowRunHead) {
  const visit = await visitWorkspace(core, head);
  const { workspace, project } = visit;
  await checkNotRunning(core, workspace.flowRunId);
  const isExposed = workspace.kind === "worktree" && core.settings().sandbox !== "off";
  const removed = isExposed && isInGit(workspace) ? await disarmGit(core, workspace, project.path) : [];
  return { ...visit, removed };
}

/** A process that still runs there could undo what is made safe, or write to the same conversation. */
async function checkNotRunning(core: Core, id: number): Promise<void> {
  const { state } = await core.flowRuns.head(id);
  const children = await core.flowRuns.heads({ where: { parentId: id, lane: { in: [...openLanes] } } });
  for (const child of children) await checkNotRunning(core, child.id);
  if (state.wait?.cause === "paused" && state.wait.snapshot === undefined)
    throw new Refusal("conflict", `Flow run ${id} is still stopping. Try again in a moment.`);
  if (state.run && state.run.phase !== "parked" && children.length === 0)
    throw new Refusal("conflict", `Flow run ${id} is running. Pause it first: needs-you pause ${id}`);
}

/** How to continue the last conversation in the agent's own terminal program, in the same sandbox and folder as before. */
export async function agentInTerminal(
  core: Core,
  head: FlowRunHead,
  { project, workspace, boundary }: Visit,
) {
  const session = await lastSession(core, head);
  if (!session) throw new Refusal("not_found", `Flow run ${head.id} has had no conversation with an agent.`);
  const agent = chooseAgent(core, session.agent);
  if (agent.kind === "model" || !agent.known)
    throw new Refusal(
      "action_not_available",
      `No terminal program is known for the agent "${agent.name}". Leave out --agent.`,
    );
  const { known } = agent;
  const { sessionId, flowRunId } = session;
  // It came from the agent, and must not pass for an option.
  if (sessionId.startsWith("-"))
    throw new Refusal("invalid", "The agent's session has an id that cannot be resumed.");
  const program =
    agent.kind === "known"
      ? programOf(core.dataDir, known)
      : agent.command.filter((word) => !known.command.slice(1).includes(word));
  const command = [...program, ...known.resumeArgs(sessionId)];
  const { given } = openAttachmentFolders(core, topIdOf(head));
  const base = widen(boundary(), {
    readOnly: [given],
    variables: (await readSecrets(core, project.id)).variables,
  });
  return {
    command,
    ...agentBoundary(base, agent, { command, cwd: workspace.path, flowRunId, sessions: [sessionId] }),
  };
}

/** The session of the last agent step, here or in a child that shares the workspace. Never the Proposer's. */
async function lastSession(core: Core, head: FlowRunHead): Promise<AgentSession | undefined> {
  const { prisma } = core.db;
  const sessions = await prisma.agentSession.findMany({ where: { flowRunId: sessionOwnerOf(head) } });
  for (const id of [head.id, ...(head.state.follows?.earlier.toReversed() ?? [])]) {
    for (const event of await readHistory(prisma, id, {
      where: { type: "run_started" },
      newestFirst: true,
    })) {
      if (event.type !== "run_started" || event.role !== "step") continue;
      const [child] = await core.flowRuns.heads({ where: { parentRunId: event.run_id, isolated: false } });
      const session = child
        ? await lastSession(core, child)
        : sessions.find(({ lastRunId }) => lastRunId === event.run_id);
      if (session) return session;
    }
  }
  return undefined;
}
