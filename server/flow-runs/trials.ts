import { isTrial, type Origin } from "../store/flow-run.ts";
import { configVariables } from "../workspace/git/git.ts";

/** No flow file can have this name, so a trial is never listed or counted among a flow's own flow runs. */
export function trialName(flow: string): string {
  return `${flow} (trial)`;
}

const REFUSAL = "a trial never pushes";

/**
 * For a flow run's commands and agents. In a trial, two settings that only a push reads get a value that git rejects.
 * Rewriting addresses would not do, since git exempts a remote's `pushurl` from that.
 */
export function trialEnvironment(flowRun: { origin: Origin }): Record<string, string> {
  return isTrial(flowRun)
    ? configVariables({ "push.recurseSubmodules": REFUSAL, "push.gpgSign": REFUSAL })
    : {};
}
