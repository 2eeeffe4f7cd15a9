import { z } from "zod";
import { observe } from "../../improve/observe.ts";
import { sample } from "../../improve/signals.ts";
import type { Operation } from "../steps/uses.ts";
import { parseInputs } from "./inputs.ts";

export const historyInputs = z.object({
  flow: z.string(),
  limit: z.int().min(1).max(sample.most).default(sample.usual),
});

export const collectEvidence: Operation = ({ core, flowRun, workspace }, inputs) => {
  const { flow: name, limit } = parseInputs(historyInputs, inputs);
  return observe(core, flowRun.id, { name, limit, project: flowRun.projectId }, workspace);
};
