import { z } from "zod";
import { replayFlow } from "../../improve/replay/replay-flow-runs.ts";
import { summarise } from "../../improve/replay/summary.ts";
import type { Operation } from "../steps/uses.ts";
import { historyInputs } from "./collect-evidence.ts";
import { parseInputs } from "./inputs.ts";

const schema = historyInputs.extend({ source: z.string().optional() });

export const replay: Operation = async ({ core, flowRun }, inputs) => {
  const { flow: name, ...query } = parseInputs(schema, inputs);
  const items = await replayFlow(core, { name, project: flowRun.projectId, ...query });
  return {
    summary: summarise(items),
    worse: items.filter(({ verdict }) => verdict === "worse").length,
    items,
  };
};
