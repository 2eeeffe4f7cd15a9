import type { Action } from "./actions.ts";
import type { Wait } from "./state.ts";

/**
 * Whether the action says yes to what the card asks. One that refuses or retries does not, and whoever
 * `typed` an answer has decided how much of the question to read.
 */
export function agreesToCard(
  { cause, options }: Pick<Wait, "cause" | "options">,
  { action }: Action,
  typed = false,
): boolean {
  return action === "allow" || (action === "answer" && (cause === "question" || Boolean(options)) && !typed);
}
