/** The actions that each cause of waiting takes, in the order that they are offered. */
const actionsByCause = {
  question: ["answer", "propose", "stop"],
  run_limit: ["answer", "more_runs", "propose", "stop"],
  stop_proposed: ["answer", "propose", "stop"],
  unknown_next: ["answer", "propose", "stop"],
  failed: ["answer", "retry", "go_to", "propose", "stop"],
  interrupted: ["retry", "go_to", "propose", "stop"],
  permission: ["allow", "deny", "propose", "stop"],
  budget: ["more_budget", "propose", "stop"],
  approval: ["allow", "deny", "stop"],
} as const;

export type Cause = keyof typeof actionsByCause;
export type ActionName = (typeof actionsByCause)[Cause][number];

export const causes = Object.keys(actionsByCause) as [Cause, ...Cause[]];

/** `answerable` is false where neither the step nor the Orchestrator could be given an answer. */
export function actionsFor(cause: Cause, answerable: boolean): ActionName[] {
  return actionsByCause[cause].filter((action) => answerable || action !== "answer");
}
