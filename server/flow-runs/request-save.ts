import { stringify } from "yaml";
import type { Actor } from "../engine/events.ts";
import { flowIfThere } from "../flows/catalog.ts";
import type { Flow } from "../flows/flow.ts";
import { checkSave } from "../flows/save-flow.ts";
import { catalogOf, findProject } from "../projects/projects.ts";
import type { Core } from "../store/core.ts";
import type { FlowRun } from "../store/flow-run.ts";
import { beginFlowRun } from "./start-flow-run.ts";

const inputs = {
  name: "{{ args.name }}",
  scope: "{{ args.scope }}",
  source: "{{ args._source }}",
  replaces: "{{ args._replaces }}",
};

const description = "Save a flow file that an outside agent wrote";
const text = { type: "string", required: true } as const;
const flow: Flow = {
  description,
  args: { name: text, scope: text, _source: text, _replaces: { ...text, required: false } },
  workspace: "project",
  propose: "on_request",
  steps: [
    {
      id: "save",
      kind: "uses",
      uses: "save_flow",
      with: inputs,
      next: [{ to: "end" }],
      max_runs: 1,
      retries: 0,
      timeout_ms: 60_000,
    },
  ],
};

const runnable = {
  name: "save flow",
  flow,
  source: stringify({ description, steps: { save: { uses: "save_flow", with: inputs } } }),
};

export type SaveRequest = {
  name: string;
  scope: "project" | "global";
  source: string;
  project?: number | string;
  storedKey: string;
  /** What the card calls the outside agent. */
  asker: string;
};

/** Starts the flow run that writes the file once an admin allows it. A file with errors is refused at once. */
export async function requestSave(core: Core, request: SaveRequest, actor: Actor): Promise<FlowRun> {
  const { name, scope, source, storedKey: key } = request;
  const project = await findProject(core, request.project);
  const catalog = catalogOf(core, project);
  const old = flowIfThere(catalog, name, scope);
  const replaces = old?.hash ?? null;
  checkSave(catalog, { name, scope, source, replaces });

  const inUse = old ? undefined : flowIfThere(catalog, name);
  const overridden = inUse && inUse.scope !== "project" ? inUse : undefined;
  const effect = old
    ? " It would overwrite the file."
    : overridden
      ? ` It would override the ${overridden.scope === "builtin" ? "built-in" : overridden.scope} flow of that name.`
      : "";
  const approval = {
    question: `${request.asker} asks to save the ${scope} flow ${name}.${effect} Only an admin can allow it.`,
    detail: { type: "save", name, scope, source, replaces: old?.source ?? null } as const,
  };
  const args = { name, scope, _source: source, _replaces: replaces };
  return beginFlowRun(
    core,
    { projectId: project.id, runnable, input: { args, approval }, key, origin: { type: "save" } },
    actor,
  );
}
