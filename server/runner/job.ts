import type { Role } from "../engine/events.ts";
import type { FlowRun } from "../store/flow-run.ts";

/** A run to execute, with its flow run as it stood when the run was queued. */
export type Job = { flowRun: FlowRun; runId: number; role: Role };
