import { setImmediate as nextTick } from "node:timers/promises";
import type { InitializeResponse, McpServer } from "@agentclientprotocol/sdk/unstable";
import type { Store } from "../../store/store.ts";
import type { AgentTask } from "../agent-task.ts";
import { knownAgents } from "../known/known-agents.ts";
import type { ProgramAgent } from "../list-agents.ts";
import type { AgentConnection } from "./connect-agent.ts";
import type { Listener } from "./listener.ts";
import { openSession } from "./open-session.ts";
import { configureSession } from "./session-rules.ts";

const protocolVersion = 1;
const REPLAY_MS = 150;

/** Everything before the prompt, in order: the greeting, the session, its rules, and the mode. */
export async function prepareSession(
  store: Store,
  agent: ProgramAgent,
  task: AgentTask<unknown>,
  connection: AgentConnection,
  listener: Listener,
  reportServer: McpServer,
) {
  const greeting: InitializeResponse = await connection.request("initialize", {
    protocolVersion,
    clientCapabilities: {
      session: { configOptions: { boolean: {} } },
      elicitation: task.askQuestion && { form: {} },
    },
  });
  if (greeting.protocolVersion !== protocolVersion) {
    throw new Error(
      `The agent "${agent.name}" speaks version ${greeting.protocolVersion} of ACP, and Needs You speaks version ${protocolVersion}.`,
    );
  }
  const builtIn =
    knownAgents.find(({ acpName }) => acpName === greeting.agentInfo?.name) ??
    (agent.kind === "known" ? agent.known : undefined);
  const traits = builtIn ?? agent.traits;
  const capabilities = greeting.agentCapabilities ?? {};
  const session = await openSession(store, task, {
    name: agent.name,
    connection,
    capabilities,
    params: { cwd: task.cwd, mcpServers: [reportServer], _meta: traits?.sessionMeta },
  });
  const plugin = !builtIn || builtIn.acpName === greeting.agentInfo?.name ? traits?.pluginReady : undefined;
  if (plugin && !listener.loadedPlugins.has(plugin) && task.permissions !== "all") {
    throw new Error(
      `The agent "${agent.name}" did not load the plugin that makes it ask, so the step's permissions could not be enforced. Start it${builtIn ? ` as \`${builtIn.command.join(" ")}\`` : ""} with plugins on, and keep any config in its variables plain JSON.`,
    );
  }

  const mode = session.options.ofCategory("mode");
  const usual = !builtIn && mode?.choices.includes("default") ? "default" : undefined;
  const askingMode = traits?.mode?.(task) ?? usual;
  await configureSession(store, task, session, askingMode && mode?.id);
  if (askingMode && !(mode && (await session.options.set(mode.id, askingMode)))) {
    throw new Error(
      `The agent "${agent.name}" would not switch to its mode "${askingMode}", so the step's permissions could not be enforced. Update the agent, or check its own settings.`,
    );
  }
  // Lets the last of a loaded session's replay go by.
  await nextTick();
  if (session.continued && !capabilities.sessionCapabilities?.resume) await listener.quiet(REPLAY_MS);
  const steering = greeting._meta?.steering as { supported?: boolean } | undefined;
  return {
    traits,
    session,
    acceptsSteering: steering?.supported === true,
    acceptsImages: capabilities.promptCapabilities?.image === true,
  };
}
