import { listAgents } from "../agents/list-agents.ts";
import { type AuditActor, recordAudit } from "../auth/audit.ts";
import { type CatalogEntry, type FlowScope, listFlowsInTurns, promptsAround } from "../flows/catalog.ts";
import { namesOtherFlows, warningsIn } from "../flows/check/check-outside-names.ts";
import { parseFlow } from "../flows/parse-flow.ts";
import { deleteFlow, type Save, saveFlow } from "../flows/save-flow.ts";
import type { Core } from "../store/core.ts";
import { lastGoodSettings } from "../store/last-good-settings.ts";
import { catalogOf, findProject, type Project } from "./projects.ts";

/** The file that each name stands for in a project. It may be broken. */
export async function flowsOf(core: Core, project: Project): Promise<CatalogEntry[]> {
  return (await listFlowsInTurns(catalogOf(core, project))).filter(({ overridden_by }) => !overridden_by);
}

export async function runnableFlows(core: Core, project?: number | string) {
  const items = (await flowsOf(core, await findProject(core, project))).map(
    ({ name, scope, flow, errors }) => ({
      name,
      scope,
      description: flow?.description ?? null,
      when_to_use: flow?.when_to_use ?? null,
      args: flow?.args ?? {},
      errors,
    }),
  );
  return { items };
}

/** Checks a flow file as one of this project's, and saves nothing. */
export async function checkFlow(core: Core, project: Project, source: string) {
  const parsed = parseFlow(source, promptsAround(catalogOf(core, project)));
  const hasChildren = namesOtherFlows(parsed.flow);
  const flows = new Map(
    (hasChildren ? await flowsOf(core, project) : []).map(({ name, flow }) => [name, flow]),
  );
  const settings = lastGoodSettings(core);
  const agents =
    settings && listAgents({ dataDir: core.dataDir, settings: () => settings }).map(({ name }) => name);
  return { errors: parsed.errors, warnings: warningsIn({ flows, complete: true, agents }, source, parsed) };
}

type Target = { name: string; scope: FlowScope };

const describe = ({ name, scope }: Target, project: Project) =>
  `${name} (${scope === "project" ? `project ${project.name}` : scope})`;

export async function saveFlowAs(
  core: Core,
  by: AuditActor,
  project: Project,
  save: Save,
): Promise<CatalogEntry> {
  const entry = saveFlow(catalogOf(core, project), save);
  await recordAudit(core, by, "flow_saved", describe(entry, project));
  return entry;
}

export async function deleteFlowAs(
  core: Core,
  by: AuditActor,
  project: Project,
  target: Target & { hash?: string },
): Promise<void> {
  deleteFlow(catalogOf(core, project), target);
  await recordAudit(core, by, "flow_deleted", describe(target, project));
}
