import { hash } from "node:crypto";
import type { Actor } from "../../engine/events.ts";
import { Refusal } from "../../errors.ts";
import { runnableFlow } from "../../flow-runs/start-flow-run.ts";
import { checkArguments } from "../../flows/arguments.ts";
import { parseFlowCommand } from "../../flows/flow-command.ts";
import type { Json } from "../../flows/json.ts";
import { flowsOf } from "../../projects/flow-files.ts";
import { findProject, type Project } from "../../projects/projects.ts";
import type { Core } from "../../store/core.ts";
import { startTarget, targetOf } from "../trigger.ts";
import type { Request } from "./commands.ts";
import { nameOf } from "./prepare-action.ts";
import { argumentsText, inline } from "./quoting.ts";

/** A checked start, bound to the content that the flow's file had. */
export type PreparedStart = {
  type: "start";
  projectId: number;
  flow: string;
  content: string;
  args: Record<string, Json>;
  will: string;
};

async function readLine(core: Core, project: Project, line: string) {
  const flows = (await flowsOf(core, project)).map(({ name, flow }) => ({ name, args: flow?.args ?? {} }));
  const { flow, args, problems, missing } = parseFlowCommand(line, flows);
  // A broken file's own errors say more than "unknown argument" would.
  if (flow) runnableFlow(core, project, flow);
  const all = [...problems, ...missing.map((name) => `${name} is required, as in ${name}="…"`)];
  if (!flow || all.length > 0) throw new Refusal("invalid", `That starts nothing: ${all.join("; ")}`);
  return { flow, args };
}

export async function prepareStart(
  core: Core,
  request: Request & { type: "start" },
  room: number,
): Promise<PreparedStart> {
  const typed = "line" in request ? request.line : request.flow;
  const [, projectName, rest = ""] = /^(?:([^\s/=]+)\/)?(.*)$/s.exec(typed) ?? [];
  const project = await findProject(core, projectName);
  const asked = "line" in request ? await readLine(core, project, rest) : { flow: rest, args: request.args };
  const { name, flow, source } = runnableFlow(core, project, asked.flow);
  const args = checkArguments(flow, asked.args);
  const values = Object.keys(args).length > 0 ? ` with ${argumentsText(args, room)}` : "";
  const will = `start ${name} in ${inline(project.name, 40)}${values}`;
  return { type: "start", projectId: project.id, flow: name, content: hash("sha256", source), args, will };
}

/** Returns what changed. A second start with the same key returns the first one's flow run. */
export async function performStart(
  core: Core,
  prepared: PreparedStart,
  actor: Actor,
  key: string,
): Promise<string> {
  const target = await targetOf(core, prepared.projectId, prepared.flow);
  if (hash("sha256", target.runnable.source) !== prepared.content)
    throw new Refusal("conflict", `The flow ${prepared.flow} has changed since you asked. Ask again.`);
  const started = await startTarget(core, target, { args: prepared.args, key }, actor);
  return `Started ${nameOf(started)}${started.state.status === "backlog" ? "; it waits its turn" : ""}`;
}
