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

/** For a flow run's commands and agents. In a trial, git rewrites the address of a push to one that leads nowhere. */
export function trialEnvironment(flowRun: { name: string }): Record<string, string> {
  return isTrial(flowRun) ? configVariables({ "url.a-trial-never-pushes://.pushInsteadOf": "" }) : {};
}
