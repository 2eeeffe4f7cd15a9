import { messageOf, RetryLater } from "../errors.ts";
import { Blocked, StillWaiting } from "../flow-runs/operation.ts";
import { UnclearWork } from "../workspace/work/save-work.ts";

/** Something that a change to the work can fix: a conflict, a failed check, a reviewer's comment. */
export class WorkProblem extends Error {}

/** Leaves only problems of the work to `on_fail`. An agent can do nothing about a token, or a user's checkout. */
export function blockUnlessWorkProblem(error: unknown): never {
  const passes = [WorkProblem, UnclearWork, StillWaiting, RetryLater].some((kind) => error instanceof kind);
  throw passes ? error : new Blocked(messageOf(error));
}
