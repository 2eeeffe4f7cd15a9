import { configVariables } from "../workspace/git.ts";

// No flow file can have this in its name, so a trial is never counted among a flow's own flow runs.
const MARK = " (trial)";

export function trialName(flow: string): string {
  return flow + MARK;
}

/** Whether this is a live trial, or a child of one. It must never push. */
export function isTrial({ name }: { name: string }): boolean {
  return name.includes(MARK);
}

const REFUSAL = "a trial never pushes";

/**
 * For a flow run's commands and agents. In a trial, two settings that only a push reads get a value that git rejects.
 * Rewriting addresses would not do, since git exempts a remote's `pushurl` from that.
 */
export function trialEnvironment(flowRun: { name: string }): Record<string, string> {
  return isTrial(flowRun)
    ? configVariables({ "push.recurseSubmodules": REFUSAL, "push.gpgSign": REFUSAL })
    : {};
}
