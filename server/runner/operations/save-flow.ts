import type { Operation } from "../../flow-runs/operation.ts";
import { flowIfThere } from "../../flows/catalog.ts";
import { saveFlowAs } from "../../projects/flow-files.ts";
import { catalogOf } from "../../projects/projects.ts";
import { readHistory } from "../../store/read-flow-runs.ts";

/** Writing a flow takes an admin, so this writes only the file that one saw and allowed on this flow run's card. */
export const saveFlowFile: Operation<"save_flow"> = async ({ core, project, flowRun, record }, save) => {
  const opening = await readHistory(core.db.prisma, flowRun.id, {
    where: { type: { in: ["started", "allow"] } },
    take: 2,
  });
  const [started, allowed] = opening;
  const shown = started?.type === "started" ? started.approval?.detail : undefined;
  if (
    !allowed ||
    shown?.type !== "save" ||
    shown.name !== save.name ||
    shown.scope !== save.scope ||
    shown.source !== save.source
  ) {
    throw new Error(
      "save_flow writes only a file that an admin has approved, which an outside agent asks for over MCP",
    );
  }
  const there = flowIfThere(catalogOf(core, project), save.name, save.scope);
  await record(`began to save the flow ${save.name}`);
  // After a crash, the file may be written already.
  const { name, scope, path } =
    there?.source === save.source
      ? there
      : await saveFlowAs(core, { id: allowed.actor_id, name: allowed.actor }, project, save);
  return { name, scope, path };
};
