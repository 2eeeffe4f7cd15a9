import type { Command } from "commander";
import type { FlowRunView } from "../../flow-runs/views.ts";
import { pullStatuses } from "../../forges/replies.ts";
import { counted } from "../../text/counted.ts";
import type { WorkspaceDescription } from "../../workspace/describe-workspace.ts";
import { idArgument, jsonOption } from "../options.ts";
import { brief, indent, print, printJson, resultText, table } from "../output.ts";
import { get, pageOf } from "./api.ts";
import { cardText, describeStatus } from "./describe.ts";
import { describeCost } from "./describe-cost.ts";
import { readProjects } from "./projects.ts";

export function define(command: Command): void {
  command
    .addArgument(idArgument())
    .addOption(jsonOption())
    .action(async (id: number, { json }: { json?: true }) => {
      const flowRun = await get<FlowRunView>(`/flow-runs/${id}`);
      if (json) printJson(flowRun);
      else print(describe(flowRun, await readPlace(flowRun)));
    });
}

async function readPlace({ id, project_id, terminal }: FlowRunView): Promise<string[][]> {
  const [projects, { path, removed, branch, pull_request }] = await Promise.all([
    readProjects(),
    get<Partial<WorkspaceDescription>>(`/flow-runs/${id}/workspace`),
  ]);
  const project = projects.find((each) => each.id === project_id)?.name;
  const facts = terminal
    ? {
        owner: terminal.owner.name,
        machine: terminal.machine,
        folder: terminal.folder,
        branch: terminal.branch,
      }
    : { project, folder: removed ? null : path, branch, "pull request": pull_request?.url };
  return Object.entries(facts).flatMap(([name, value]) => (value ? [[name, value]] : []));
}

function describe(flowRun: FlowRunView, place: string[][]): string {
  const { id, status, args, steps, cost, needs_you, result, follows, followed_by } = flowRun;
  const pending = flowRun.messages.map(({ message_id, by, text }) => [`${message_id}`, by, brief(text, 200)]);
  const given = Object.entries(args).map(([name, value]) => [name, brief(value, 200)]);
  const reached = Object.entries(steps).map(([step, { runs, result, error }]) => [
    step,
    counted(runs, "run"),
    error === null ? brief(result ?? "") : `failed: ${brief(error)}`,
  ]);
  const section = (title: string, text: string) => text && `${title}\n${indent(text)}`;
  return [
    `${describeStatus(flowRun)}\n${brief(flowRun.title, 200)}\n${pageOf(id)}`,
    section("Works in", table(place)),
    flowRun.terminal
      ? section("Last words", flowRun.terminal.last_words ?? "")
      : section("Arguments", table(given)),
    section("Steps", table(reached)),
    section("Messages not yet delivered", table(pending)),
    flowRun.pull_request?.status && `Its pull request: ${pullStatuses[flowRun.pull_request.status]}.`,
    flowRun.unmerged && `Its work is not merged. To merge it: needs-you land ${id}`,
    follows && `It follows up #${follows}.`,
    followed_by && `It was followed up by #${followed_by}.`,
    cost.tokens > 0 && describeCost(cost),
    needs_you && cardText(id, needs_you),
    status === "done" && section("Result", resultText(result ?? "")),
  ]
    .filter(Boolean)
    .join("\n\n");
}
