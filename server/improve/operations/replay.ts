import type { Operation } from "../../flow-runs/operation.ts";
import { replayFlow } from "../replay/replay-flow-runs.ts";
import { summarise } from "../replay/summary.ts";

export const replay: Operation<"replay"> = async ({ core, flowRun, live }, inputs) => {
  const { flow: name, ...query } = inputs;
  const items = await replayFlow(core, { name, project: flowRun.projectId, ...query }, live.signal);
  return {
    summary: summarise(items),
    worse: items.filter(({ verdict }) => verdict === "worse").length,
    items,
  };
};
