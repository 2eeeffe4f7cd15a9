import { readdirSync, readFileSync } from "node:fs";

/** Every process of an agent has its own home in its environment. */
export function processesOf(agent) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, "utf8").includes(`TEST_AGENT_HOME=${agent.home}\0`);
    } catch {
      return false;
    }
  });
}
