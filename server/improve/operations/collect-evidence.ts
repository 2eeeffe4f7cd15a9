import type { Operation } from "../../flow-runs/operation.ts";
import { observe } from "../observe.ts";

export const collectEvidence: Operation<"collect_evidence"> = (context, inputs) => {
  const { core, flowRun } = context;
  const { flow: name, limit } = inputs;
  return observe(core, flowRun.id, { name, limit, project: flowRun.projectId }, context);
};
