import { execa } from "execa";
import { type AgentStatus, agentStatus, offeredAgents } from "../agents/agent-status.ts";
import { agentRoles, whyUnfit } from "../agents/choose-agents.ts";
import { defaultAgentName, listAgents } from "../agents/list-agents.ts";
import { messageOf } from "../errors.ts";
import { boundaryOf } from "../processes/boundary.ts";
import { checkBoundary } from "../processes/check-boundary.ts";
import { withheldVariables } from "../processes/environment.ts";
import { describeNoSandbox, sandboxStatus } from "../processes/sandbox.ts";
import { settingsReader } from "../settings/read-settings.ts";
import type { DataFolder } from "../settings/settings.ts";
import { type Settings, settingsSchema } from "../settings/settings.ts";

/** `problem` says what is wrong and how to fix it, with commands in backticks. */
export type Check = { name: string; found: string; problem: string | null };

const OLDEST_GIT = "2.38";

/** Whether this machine can run flows, and how to fix it if not. It changes nothing and gives no secret. */
export async function diagnose(
  dataDir: string,
  database: Check,
  statusOf: (setup: DataFolder) => AgentStatus[] | Promise<AgentStatus[]> = agentStatus,
) {
  let settings = settingsSchema.parse({});
  const file: Check = { name: "Settings", found: `${dataDir}/config.yaml`, problem: null };
  try {
    settings = settingsReader(dataDir)();
  } catch (error) {
    file.problem = messageOf(error);
  }
  const store = { dataDir, settings: () => settings };
  const agents = (await statusOf(store)).filter(({ kind }) => kind !== "demo");
  const [sandbox, git] = await Promise.all([checkSandbox(store, dataDir), checkGit()]);
  const chosen = agentRoles.map((role) => {
    const name = settings[role] ?? defaultAgentName(store);
    const signIn = agents.find((agent) => agent.name.toLowerCase() === name?.toLowerCase())?.fix ?? null;
    const label = { default_agent: "Default agent", orchestrator: "Orchestrator", proposer: "Proposer" }[
      role
    ];
    // A role that follows the default agent has that one's problem, which is told once.
    const follows = role !== "default_agent" && settings[role] === undefined;
    const problem = follows ? null : (whyUnfit(store, role, name) ?? signIn);
    return { role, name: label, found: name ?? "none", problem };
  });
  const checks = [sandbox, git, database, file, ...unusableNames(store)];
  return {
    ok: [...chosen, ...checks].every(({ problem }) => problem === null),
    agents,
    /** The agents of the ACP registry that can be installed. */
    registry: offeredAgents(store),
    roles: chosen,
    checks,
    /** Null while the file has errors. */
    settings: file.problem
      ? null
      : {
          default_agent: settings.default_agent ?? null,
          orchestrator: settings.orchestrator ?? null,
          proposer: settings.proposer ?? null,
          concurrency: settings.concurrency,
          sandbox: settings.sandbox,
        },
  };
}

/** Names in the settings that are valid, but can have no effect. */
function unusableNames(setup: DataFolder): Check[] {
  const { models, chat } = setup.settings();
  const usable = listAgents(setup).flatMap(({ kind, name }) => (kind === "model" ? name : []));
  const hidden = Object.keys(models)
    .filter((name) => !usable.includes(name))
    .map((name) => ({
      name: "Model",
      found: name,
      problem: `"${name}" is the name of a built-in agent, so this model is never used. Rename it under \`models\` in config.yaml.`,
    }));
  const problem = chat.interpreter && whyUnfit(setup, "proposer", chat.interpreter);
  return problem ? [...hidden, { name: "Interpreter", found: chat.interpreter ?? "", problem }] : hidden;
}

async function checkSandbox(store: { settings(): Settings }, dataDir: string): Promise<Check> {
  const { name, setting, problem, install_command } = await sandboxStatus(store);
  if (setting === "off") {
    return {
      name: "Sandbox",
      found: "off: agents and commands can read the database and secrets",
      problem: null,
    };
  }
  if (problem) {
    const advice = describeNoSandbox({ problem: `${problem} Only the demo runs.`, command: install_command });
    return { name: "Sandbox", found: "none", problem: advice };
  }
  const faults = await checkBoundary();
  if (faults.length > 0)
    return {
      name: "Sandbox",
      found: name,
      problem: `A test command in the sandbox ${faults.join(", and ")}.`,
    };
  const withheld = withheldVariables(boundaryOf({ ...store, dataDir }));
  const found = `${name}${name === "bubblewrap" ? " (with Perl for its network)" : ""}, which blocked a test command from protected files and ports`;
  return {
    name: "Sandbox",
    found: withheld.length > 0 ? `${found}. Withheld from commands: ${withheld.join(", ")}` : found,
    problem: null,
  };
}

async function checkGit(): Promise<Check> {
  const { stdout } = await execa("git", ["--version"], { reject: false, timeout: 10_000 });
  const version = /\d+(\.\d+)+/.exec(stdout ?? "")?.[0];
  const recent = version && version.localeCompare(OLDEST_GIT, "en", { numeric: true }) >= 0;
  const problem = recent ? null : `Worktrees and diffs need git ${OLDEST_GIT} or later. Install it.`;
  return { name: "Git", found: version ?? "not installed", problem };
}
