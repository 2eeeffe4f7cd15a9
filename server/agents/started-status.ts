import { isAbsolute } from "node:path";
import { boundaryOf } from "../processes/boundary.ts";
import type { DataFolder } from "../settings/settings.ts";
import { locateFiles } from "./acp/locate-files.ts";
import { type AgentStatus, agentStatus, whyTooOld } from "./agent-status.ts";
import { probeAgent } from "./install/probe-agent.ts";
import { knownAgents } from "./known/known-agents.ts";
import { listAgents } from "./list-agents.ts";

/** As `agentStatus`, but it also starts each agent that is found, and checks the version that it gives. */
export function startedStatus(setup: DataFolder): Promise<AgentStatus[]> {
  const agents = listAgents(setup);
  return Promise.all(
    agentStatus(setup).map(async (status) => {
      const agent = agents.find(({ name }) => name === status.name);
      if (!status.found || !agent || agent.kind === "model" || agent.kind === "demo") return status;
      // A script that is in a project is left alone: a flow run may have written it, and there is no sandbox here.
      const command = locateFiles(agent.command, [setup.dataDir]);
      if (command.some(isRelativeScript)) return status;
      // Only the user's variables: with ours, OpenCode would first download a package for plugins.
      const env = { ...agent.installed?.env, ...setup.settings().agents[agent.name]?.env };
      const sandbox = agent.installed ? setup.settings().sandbox : "off";
      const { info, problem } = await probeAgent(
        { ...boundaryOf(setup, { variables: env }), sandbox },
        command,
      );
      if (problem) {
        const advice =
          agent.kind !== "configured"
            ? `Run \`needs-you agent install ${agent.name.toLowerCase()}\`.`
            : `Check \`agents.${agent.name}.command\` in config.yaml.`;
        return { ...status, fix: `${agent.label} does not work. ${problem}\n${advice}` };
      }
      const known = knownAgents.find(({ acpName }) => acpName === info?.name);
      const tooOld = known && info && whyTooOld(known, info.version);
      return { ...status, version: info?.version ?? status.version, fix: tooOld ?? status.fix };
    }),
  );
}

function isRelativeScript(word: string): boolean {
  return !isAbsolute(word) && /^\.\.?\/|^[^-@].*\.([cm]?[jt]s|py|sh|rb)$/.test(word);
}
