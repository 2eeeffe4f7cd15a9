import type { Operation } from "../../flow-runs/operation.ts";
import { observe } from "../observe.ts";

export const collectEvidence: Operation<"collect_evidence"> = ({ core, flowRun, workspace }, inputs) => {
  const { flow: name, limit } = inputs;
  return observe(core, flowRun.id, { name, limit, project: flowRun.projectId }, workspace);
};
