import { z } from "zod";
import { catalogOf } from "../../flow-runs/projects.ts";
import { saveFlow } from "../../flows/save-flow.ts";
import { readHistory } from "../../store/read-flow-runs.ts";
import type { Operation } from "../steps/uses.ts";
import { parseInputs } from "./inputs.ts";

const schema = z.object({
  name: z.string(),
  scope: z.enum(["project", "global"]),
  source: z.string(),
  replaces: z.string().nullable().default(null),
});

/** Writing a flow takes an admin, so this writes only the file that one saw and allowed on this flow run's card. */
export const saveFlowFile: Operation = async ({ core, project, flowRun }, inputs) => {
  const save = parseInputs(schema, inputs);
  const [started] = await readHistory(core.db.prisma, flowRun.id, { take: 1 });
  const shown = started?.type === "started" ? started.approval?.detail : undefined;
  if (
    shown?.type !== "save" ||
    shown.name !== save.name ||
    shown.scope !== save.scope ||
    shown.source !== save.source
  ) {
    throw new Error(
      "save_flow writes only a file that an admin has approved, which an outside agent asks for over MCP",
    );
  }
  const { name, scope, path } = saveFlow(catalogOf(core, project), save);
  return { name, scope, path };
};
