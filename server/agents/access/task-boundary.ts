import { type Boundary, boundaryOf } from "../../processes/boundary.ts";
import type { Store } from "../../store/store.ts";
import type { AgentTask } from "../agent-task.ts";

/** What a task's agent may reach, before its own needs are added. */
export function taskBoundary(store: Store, task: AgentTask<unknown>): Boundary {
  const { write, ...files } = task.files ?? { write: [task.cwd] };
  const mode = task.permissions !== "read_only" ? "write" : task.inCopy ? "throwaway" : "readOnly";
  return boundaryOf(store, ...(task.limits ?? []), files, { [mode]: write });
}
