import { type Context, createContext, Script } from "node:vm";

const LIMIT_MS = 1000;
const call = new Script("work()");
let context: Context | undefined;

/**
 * Runs synchronous work that may never end, such as a user's regular expression. Only a script's
 * time-out can interrupt that. Returns undefined when the time ran out.
 */
export function withinTimeLimit<Value>(work: () => Value, timeout = LIMIT_MS): Value | undefined {
  context ??= createContext({});
  context.work = work;
  try {
    return call.runInContext(context, { timeout });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  } finally {
    context.work = undefined;
  }
}
